"""`zerostep check`."""

import json
from collections import Counter

import click
import msgspec

from corpus.inputs import load_file
from fuzzer.campaign.examination import CaseResult
from fuzzer.campaign.file_verdict import get_diagnostic, judge_file, map_locations
from fuzzer.case import Failure, FailureKind
from fuzzer.cli import options
from fuzzer.errors import ZerostepError
from fuzzer.escaping import escape_text
from fuzzer.execution.diagnostics import get_error_line

_MAX_FRAMES = 8
_LIMIT_OPTIONS = {FailureKind.HANG: "--timeout", FailureKind.OUT_OF_MEMORY: "--memory"}


@click.command()
@click.argument("file")
@click.argument("argv", nargs=-1, metavar="[-- TOOL FLAG...]")
@options.target
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@options.jobs
@options.revert
@options.long_timeout
@options.memory
def command(
    file: str,
    argv: tuple[str, ...],
    target: str | None,
    output_format: str,
    jobs: int,
    revert: tuple[str, ...],
    timeout: float,
    memory: float,
) -> int:
    """Check whether FILE makes a compiler crash, hang, emit invalid IR or compute a wrong result.

    Without `-- TOOL FLAG...`, the passes come from FILE's RUN lines or its mlir_reproducer resource. `-` is stdin.
    Exits with 1 if it fails, and with 0 if it passes or is inconclusive.
    """
    loaded = load_file(file, argv, target=target, limits=options.create_limits(timeout, memory), revert=revert)
    verdict = judge_file(loaded, jobs)
    results, failures = verdict.results, verdict.failures
    if verdict.is_rejected:
        raise ZerostepError(f"{results[0].input.tool} rejects {loaded.source.name}: {get_diagnostic(results[0])}")
    reasons = verdict.list_inconclusive_reasons()
    status = "fails" if failures else "inconclusive" if reasons else "passes"
    if output_format == "json":
        by_severity = sorted(failures, key=lambda pair: list(FailureKind).index(pair[1].kind))
        entries = [_create_json_entry(*pair) for pair in by_severity]
        summary = {"verdict": status, "kind": None, **(entries[0] if entries else {}), "inconclusive": reasons}
        counts = Counter(result.status for result in results)
        click.echo(json.dumps(summary | {"outcomes": counts, "failures": entries}, indent=2))
    elif failures:
        for message in loaded.unchecked:
            click.echo(escape_text(f"zerostep: {message}"), err=True)
        click.echo(escape_text("\n\n".join(_format_failure(*pair) for pair in failures)))
    else:
        if uncompared := verdict.uncompared_reasons:
            reasons[: len(uncompared)] = [
                f"nothing crashed, but results could not be compared ({'; '.join(uncompared)})"
            ]
        click.echo(escape_text("\n  ".join([f"{loaded.source.name}: {status}", *reasons, *verdict.list_remarks()])))
    return int(bool(failures))


def _create_json_entry(result: CaseResult, failure: Failure) -> dict[str, object]:
    return {
        "kind": failure.kind,
        "title": failure.title,
        "blamed": failure.blamed_pass,
        "signature": failure.signature,
        "line": result.origin.line + 1,
        "command": result.input.build_command(result.index),
        "shell_command": result.input.format_command(result.index),
        "stack": failure.stack,
        "mismatch": failure.mismatch and msgspec.to_builtins(failure.mismatch),
        "log": failure.log,
    }


def _format_failure(result: CaseResult, failure: Failure) -> str:
    has_parts = result.origin.marker or result.origin.line
    location = f"{result.input.name}:{result.origin.line + 1}" if has_parts else result.input.name
    rows = [("pass", failure.blamed_pass), ("command", result.input.format_command(result.index))]
    if failure.mismatch:
        rows += [("right", failure.mismatch.expected), ("wrong", failure.mismatch.actual)]
    if failure.kind is FailureKind.INVALID_OUTPUT:
        rows.append(("error", map_locations(result, get_error_line(failure.log))))
    if option := _LIMIT_OPTIONS.get(failure.kind):
        rows.append(("limit", f"{option} raises it"))
    rows += [("" if depth else "stack", name) for depth, name in enumerate(failure.stack[:_MAX_FRAMES])]
    details = [f"  {name:8} {value}" for name, value in rows if value]
    return "\n".join([f"{location}: fails ({failure.kind}): {failure.title}", *details])
