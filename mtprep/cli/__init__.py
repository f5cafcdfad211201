"""The `mtprep` command. Modules here import the heavy layers only once a command runs."""

import gc
import io
import logging
import os
import signal
import sys
from importlib import import_module

import click

from mtprep import __version__
from mtprep.errors import MtprepError
from mtprep.progress import show_progress

# The module of each command. Its function has the command's name, with underscores.
_COMMAND_MODULES = {
    name: name.replace("-", "_")
    for name in (
        *("english", "tag", "stem", "train", "pretrain", "combine", "evaluate", "audit", "convert"),
        *("download", "check", "score-pairs", "prepare", "lm", "smt", "subword", "export"),
        *("translate", "score", "init", "run", "align-sentences", "transliterate"),
    )
} | {
    "normalize": "text",
    "sentences": "text",
    "syllables": "text",
    "segment": "tag",
    "train-stemmer": "train",
}
_CLOSED_STREAM_MODES = (
    ("stdin", "r", os.O_WRONLY),
    ("stdout", "w", os.O_RDONLY),
    ("stderr", "w", os.O_WRONLY),
)


def _set_quiet(_: click.Context, __: click.Parameter, is_quiet: bool) -> None:
    if is_quiet:
        show_progress(False)
        logging.getLogger("mtprep").setLevel(logging.ERROR)


def _add_quiet(command: click.Command) -> None:
    """Add --quiet to `command` and its subcommands, so that it is accepted in any position."""
    help = "Show no progress bars or notes."
    click.option("-q", "--quiet", is_flag=True, expose_value=False, callback=_set_quiet, help=help)(
        command
    )
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        _add_quiet(subcommand)


class _LazyGroup(click.Group):
    """Imports the module of a command only when the command is used, to shorten start-up."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMAND_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name, click suggests one of the loaded commands.
        for name in [cmd_name] if cmd_name in _COMMAND_MODULES else _COMMAND_MODULES:
            if name not in self.commands:
                module = import_module(f"mtprep.cli.{_COMMAND_MODULES[name]}")
                self.add_command(command := getattr(module, name.replace("-", "_")))
                _add_quiet(command)
        return self.commands.get(cmd_name)


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(__version__, prog_name="mtprep")
def mtprep() -> None:
    """Prepare Myanmar text for machine translation, and score the results."""


_add_quiet(mtprep)


def _discard_unwritable_output() -> None:
    """Python flushes standard output again as it exits, and would print a second error."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main() -> None:
    """Run a command, and turn the user's errors into one line and exit status 1."""
    # Unwinding, unlike the default action, removes partial output files. Under nohup, SIGHUP
    # is ignored, and must stay so.
    for stop_signal in signal.Signals:
        if (
            stop_signal.name in ("SIGTERM", "SIGHUP")
            and signal.getsignal(stop_signal) == signal.SIG_DFL
        ):
            signal.signal(stop_signal, lambda signal_number, _: sys.exit(128 + signal_number))
    # Python has None for a closed stream, and its number would go to the next file opened.
    # Standard input and output are opened in the wrong direction, so that using them fails.
    for name, mode, flags in _CLOSED_STREAM_MODES:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # No matrix here is large, and idle BLAS threads would spin on the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes many objects and no garbage; searching them takes a fifth of start-up.
    gc.set_threshold(200_000)
    show_progress(sys.stderr.isatty())
    logger = logging.getLogger("mtprep")
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    logger.setLevel(logging.INFO)
    try:
        mtprep()
    except (MtprepError, OSError) as error:
        click.echo(f"mtprep: error: {error}", err=True)
        _discard_unwritable_output()
        sys.exit(1)
    except MemoryError:
        click.echo("mtprep: error: out of memory. Try fewer jobs, or less text at once", err=True)
        sys.exit(1)
    finally:
        gc.freeze()
