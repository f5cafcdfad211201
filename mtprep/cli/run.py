"""`mtprep run`."""

import click

from mtprep.cli import options
from mtprep.cli.command import Command


@click.command(cls=Command)
@click.argument("recipe", type=click.Path())
@click.option("-o", "--output", required=True, metavar="DIR", help="Run directory.")
@options.force
@options.jobs
@options.as_json
def run(recipe: str, output: str, force: bool, jobs: int | None, as_json: bool) -> None:
    """Run a whole experiment from a TOML recipe.

    RECIPE is a file, or the name of a recipe shipped with mtprep, such as quickstart.

    Writes each step's outputs, scores.json and report.html into DIR. Repeat the command to resume:
    it runs only the steps that are unfinished, or whose inputs or settings have changed.
    """
    from mtprep.pipeline import runner
    from mtprep.pipeline.report.run_tables import build_result_tables, build_setup_tables

    if as_json:
        options.echo_json(runner.run(recipe, output, jobs=jobs, force=force).scores)
        return
    completed = runner.run_recipe(recipe, output, jobs, force)
    for table in (*build_setup_tables(completed.scores), *build_result_tables(completed.scores)):
        click.echo(table.format_text() + "\n")
    click.echo(f"Report: {completed.report_path}")
