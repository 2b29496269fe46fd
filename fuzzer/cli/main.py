"""The entry point. A command's module is imported only when it runs, to keep `--help` fast."""

import importlib
import os
import sys
import time
from contextlib import suppress
from functools import cache

import click

from fuzzer import __version__
from fuzzer.cli.config import ARGUMENTS_KEY, create_shared_options
from fuzzer.errors import ZerostepError

START_TIME = time.monotonic()  # `--time` includes the import of the command.
_EXIT_BROKEN_PIPE = 141  # The status that a shell reports for SIGPIPE.

COMMANDS = {
    "fuzz": "Run or resume a campaign.",
    "check": "Check whether a file fails, and how.",
    "reduce": "Reduce a failing file to a few lines.",
    "triage": "Group programs and crash logs into findings.",
    "replay": "Check which findings still fail.",
    "report": "Summarize a campaign.",
    "show": "Print one finding, ready to file upstream.",
    "opt": "Run the built-in engine, with mlir-opt's flags.",
    "run": "Interpret a program.",
    "gen": "Print generated programs.",
}


@cache
def _import_command(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"fuzzer.cli.{name}").command
    command.params += create_shared_options()
    return command


class _LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _import_command(cmd_name) if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS_KEY] = tuple(args)
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def zerostep() -> None:
    """Find, reduce and report bugs in MLIR compilers."""


def main() -> None:
    """Run the command line. A command returns its exit status, or None for 0."""
    try:
        status = zerostep(prog_name="zerostep", standalone_mode=False)
        sys.stdout.flush()
    except (BrokenPipeError, SystemExit) as error:
        # Only Click and Rich raise SystemExit(1), on a closed pipe. Status 1 would mean that a case fails.
        if isinstance(error, SystemExit) and error.code != 1:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The interpreter flushes stdout again as it exits.
        status = _EXIT_BROKEN_PIPE
    except click.ClickException as error:
        error.show()
        if isinstance(error, click.NoSuchOption) and error.ctx and "[-- " in error.ctx.get_usage():
            click.echo("Flags for the compiler go after `--`.", err=True)
        status = 2
    except click.Abort:
        status = 130
    except ZerostepError as error:
        status = _report_error(str(error))
    except OSError as error:
        status = _report_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        status = _report_error("ran out of memory. Use a smaller input, or raise the memory limit.")
    except Exception as error:
        if os.environ.get("ZEROSTEP_TRACEBACK"):
            raise
        status = _report_error(
            f"internal error: {error!r}. Set ZEROSTEP_TRACEBACK=1 for a traceback, and please report it."
        )
    sys.exit(status)


def _report_error(message: str) -> int:
    from fuzzer.escaping import escape_text

    with suppress(BrokenPipeError):
        click.echo(escape_text(f"zerostep: {message}"), err=True)
    return 2
