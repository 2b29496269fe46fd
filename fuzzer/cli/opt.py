"""`zerostep opt`: the built-in engine, with mlir-opt's flags."""

from pathlib import Path

import click

from corpus import lit
from corpus.input_decoding import read_source
from fuzzer import dialects
from fuzzer.case import Pass, Pipeline, parse_options
from fuzzer.engine import driver, faults, pipeline
from fuzzer.engine.context import EnginePass, PassDeclinedError
from fuzzer.engine.diagnostics import Diagnostic, check_expectations
from fuzzer.engine.fixes import FIX_DESCRIPTIONS, Fix, parse_fixes
from fuzzer.engine.options import describe_pass
from fuzzer.engine.passes import PASSES
from fuzzer.errors import ZerostepError
from fuzzer.ir.core import Module
from fuzzer.ir.scanner import ParseError, get_line_and_column
from fuzzer.ir.verifier import VerifyError

_EXIT_PASS_FAILED, _EXIT_INVALID_INPUT = 1, 2


class _OptCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Accept flags with one dash or two, as LLVM's tools do, and treat an unknown flag as a pass."""
        parameters = {name: param for param in self.get_params(ctx) for name in param.opts}
        words, remaining_args = [], iter(args)
        for word in remaining_args:
            name, equals, value = word.partition("=")
            flag = name if name in parameters else f"--{name.lstrip('-')}"
            if word == "--":
                words += [word, *remaining_args]
            elif word == "-" or not word.startswith("-"):
                words.append(word)
            elif flag not in parameters:
                words.append(f"--pass={word.lstrip('-')}")
            elif flag == "--split-input-file":
                words += [flag, value or lit.SPLIT_MARKER]
            elif getattr(parameters[flag], "is_flag", False):
                words += [] if value in ("0", "false") else [flag]
            else:
                words += [flag, value] if equals else [flag, *filter(None, [next(remaining_args, None)])]
        return super().parse_args(ctx, words)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = []
        for info in map(describe_pass, PASSES.values()):
            rows.append((f"--{info.name}", info.description))
            for option in info.options:
                value = "" if option.type == "bool" else f"=<{'|'.join(option.values) or option.type}>"
                rows.append((f"    {option.name}{value}", option.description))
        with formatter.section("Passes, as --PASS or --PASS='OPTION=VALUE ...'"):
            formatter.write_dl(rows, col_max=34)
        with formatter.section("Fixes, for --revert"):
            formatter.write_dl([*FIX_DESCRIPTIONS.items()])


@click.command(cls=_OptCommand)
@click.argument("file", default="-")
@click.option("-o", "output", default="-", metavar="FILE", help="Write the result here instead of to stdout.")
@click.option("--pass", "flags", multiple=True, hidden=True)
@click.option("-p", "--pass-pipeline", metavar="TEXT", help="The passes, as in 'builtin.module(func.func(cse))'.")
@click.option("--revert", multiple=True, metavar="FIX|all", help="Remove a fix, which restores its bug.")
@click.option(
    "--split-input-file", "marker", metavar="[=MARKER]", help="Compile the chunks between '// -----' separately."
)
@click.option("--mlir-print-op-generic", "generic", is_flag=True, help="Print the generic form.")
@click.option("--verify-diagnostics", is_flag=True, help="Check errors against 'expected-error' comments.")
@click.option(
    "--allow-unregistered-dialect",
    "--mlir-print-local-scope",
    "--mlir-disable-threading",
    "--verify-diagnostic",
    is_flag=True,
    expose_value=False,
    help="Always enabled.",
)
def command(
    file: str,
    output: str,
    flags: tuple[str, ...],
    pass_pipeline: str | None,
    revert: tuple[str, ...],
    marker: str | None,
    generic: bool,
    verify_diagnostics: bool,
) -> int:
    """Run the built-in engine on FILE, or on stdin.

    Exits with 1 if a pass crashes or fails, and with 2 if the input or a flag is invalid.
    """
    if flags and pass_pipeline:
        raise ZerostepError(f"--pass-pipeline cannot be combined with --{flags[0]}. Use only one form.")
    if "-" not in (file, output) and Path(output).exists() and Path(output).samefile(file):
        raise ZerostepError(f"-o would overwrite the input {file}; choose another file")
    if output != "-":
        from corpus.campaign import require_outside_campaign  # Imported lazily, to keep start-up short.

        require_outside_campaign(Path(output))
    listed_passes = tuple(Pass(name, parse_options(text)) for name, _, text in (flag.partition("=") for flag in flags))
    passes = pipeline.build_passes(Pipeline.parse(pass_pipeline) if pass_pipeline else Pipeline(listed_passes), PASSES)
    reverted = parse_fixes(revert)
    source = read_source(file)
    text = source.convert_to_text(None)
    printer = dialects.generic_text if generic else dialects.custom_text

    results, status = [], 0
    for chunk in lit.split_chunks(text, marker) if marker else [lit.Chunk(text, 0)]:
        try:
            result, error_status = _compile_chunk(chunk.text, passes, reverted)
        except (faults.CheckedOperationError, faults.AssertionFailure) as error:
            click.echo(faults.format_crash_log(error), err=True, nl=False)
            return _EXIT_PASS_FAILED
        errors = [result] if isinstance(result, Diagnostic) else []
        if verify_diagnostics:
            errors, error_status = check_expectations(chunk.text, errors[0] if errors else None), _EXIT_PASS_FAILED
        for diagnostic in errors:
            click.echo(diagnostic.format_message(source.name, chunk.line), err=True)
            status = max(status, error_status)
        results.append(printer(result) if isinstance(result, Module) else "")
    printed = f"{lit.SPLIT_MARKER}\n".join(results).encode()
    if output == "-":
        click.echo(printed, nl=False)
    elif not status:
        Path(output).write_bytes(printed)
    return status


def _compile_chunk(text: str, passes: list[EnginePass], reverted: frozenset[Fix]) -> tuple[Module | Diagnostic, int]:
    """Return the output or the diagnostic, and the corresponding exit status."""

    def locate_offset(offset: int | None) -> tuple[int, ...]:
        return () if offset is None else get_line_and_column(text, offset)

    try:
        module = dialects.parse(text)
        dialects.verify(module)
        driver.run(module, passes, reverted)
    except ParseError as error:
        return Diagnostic(error.message, error.line, error.column), _EXIT_INVALID_INPUT
    except VerifyError as error:
        return Diagnostic(error.message, *locate_offset(error.offset)), _EXIT_INVALID_INPUT
    except PassDeclinedError as error:
        return Diagnostic(str(error), *locate_offset(error.op.offset)), _EXIT_PASS_FAILED
    except driver.InvalidOutputError as error:
        return Diagnostic(str(error)), _EXIT_PASS_FAILED
    return module, 0
