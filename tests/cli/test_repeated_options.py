"""A repeated option accumulates, or is an error."""

import click
import pytest
from support.prepared_corpora import EXTRA_PAIRS, VALID_PAIRS, read_file_lines, write_parallel_files
from support.travel import write_lines

from mtprep.cli import mtprep as root_command


def list_commands(command):
    if isinstance(command, click.Group):
        subcommands = (command.get_command(None, name) for name in command.list_commands(None))
        return [leaf for item in subcommands for leaf in list_commands(item)]
    return [command]


@pytest.mark.parametrize("command", list_commands(root_command), ids=lambda command: command.name)
def test_every_single_valued_option_rejects_a_repeat(command):
    for option in command.params:
        if isinstance(option, click.Option) and not option.multiple:
            if option.secondary_opts:
                arguments = [option.opts[0], option.secondary_opts[0]]
            elif not option.is_flag:
                arguments = [option.opts[0], "1", option.opts[-1], "2"]
            else:
                continue
            with pytest.raises(click.UsageError, match="is given 2 times"):
                command.make_context(command.name, arguments)


def test_prepare_trains_on_every_source_and_target(cli, tmp_path):
    first, second = (
        write_parallel_files(tmp_path, "first", VALID_PAIRS),
        write_parallel_files(tmp_path, "second", EXTRA_PAIRS),
    )
    arguments = ["--source", first[0], "--target", first[1], "--source", second[0]]
    result = cli.run("prepare", *arguments, "-o", tmp_path / "output")
    assert result.returncode == 2 and "one --target for each --source" in result.stderr
    cli("prepare", *arguments, "--target", second[1], "-o", tmp_path / "output")
    assert len(read_file_lines(tmp_path / "output/train.en")) == len(VALID_PAIRS + EXTRA_PAIRS)


def test_every_dictionary_is_used(cli, tmp_path):
    words = ["ရွှေမန်းသူအမြန်ယာဉ်", "သူလာတယ်"]
    first, second = (write_lines(tmp_path / str(n), [f"{w} fw"]) for n, w in enumerate(words))
    output = cli("tag", "--dictionary", first, "--dictionary", second, stdin="\n".join(words))
    assert output.split() == [f"{word}|fw" for word in words]
