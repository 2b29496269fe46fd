"""Combines the results of a file's cases into the one verdict that `check`, `triage` and `replay` report."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from corpus.inputs import InputFile
from fuzzer.campaign.examination import CaseResult, examine_file
from fuzzer.case import ExitKind, Failure
from fuzzer.execution.diagnostics import describe_error
from fuzzer.oracles.oracle import Oracle

_MAX_DESCRIBED_REJECTIONS = 5  # Each needs another run of the tool.
_EXPECTED_ERROR = re.compile(r"expected-error(-re)? *(@\S+ *)?\{\{")
_SCRATCH_LOCATION = re.compile(r"(?:input\.mlir|<input>):(\d+)")


@dataclass(frozen=True, slots=True)
class FileVerdict:
    file: InputFile
    results: list[CaseResult]

    @property
    def failures(self) -> list[tuple[CaseResult, Failure]]:
        return [(result, result.verdict.failure) for result in self.results if result.verdict.failure]

    @property
    def is_rejected(self) -> bool:
        return all(result.status is ExitKind.REJECTED for result in self.results)

    @property
    def uncompared_reasons(self) -> list[str]:
        reasons = (_add_argument_lines(result) or result.verdict.outcome.missing_output for result in self.results)
        return list(dict.fromkeys(filter(None, reasons)))

    def list_inconclusive_reasons(self) -> list[str]:
        """Return `uncompared_reasons`, then what was not run. A file passes only if there is no reason."""
        unchecked = list(filter(_is_unchecked, self.results))
        reasons = [*self.file.unchecked, *map(_describe_unchecked, unchecked[:_MAX_DESCRIBED_REJECTIONS])]
        if remaining := unchecked[_MAX_DESCRIBED_REJECTIONS:]:
            lines = ", ".join(dict.fromkeys(str(result.origin.line + 1) for result in remaining))
            reasons.append(f"{len(remaining)} more cases were rejected or declined, at lines {lines}")
        return self.uncompared_reasons + list(dict.fromkeys(reasons))

    def list_remarks(self) -> list[str]:
        """Return the remarks that do not affect the verdict."""
        results, remarks = self.results, []
        for status, verb in ((ExitKind.DECLINED, "a pass declined"), (ExitKind.REJECTED, "the compiler rejected")):
            if matches := [result for result in results if result.status is status and not _is_unchecked(result)]:
                subject = f"{len(matches)} of {len(results)} cases" if len(results) > 1 else "it"
                remarks.append(f"{verb} {subject}: {get_diagnostic(matches[0])}")
        if not any(result.case.program.text.strip() for result in results):
            remarks.append("the file contains only comments")
        elif results[0].input.target.passes and not any(result.case.pipeline.passes for result in results):
            remarks.append("no pass was named, so it was only parsed, verified and printed")
        return remarks


def judge_file(file: InputFile, jobs: int = 1, get_oracle: Callable[..., Oracle] = Oracle) -> FileVerdict:
    results = examine_file(file, jobs, get_oracle)
    return FileVerdict(file, [r for r in results if not (r.is_repeat and r.status is ExitKind.OUTPUT)])


def get_diagnostic(result: CaseResult) -> str:
    """In a batch, line numbers count from the start of the batch, so such a case is run again in isolation."""
    target, verdict = result.input.target, result.verdict
    outcome = target.run_case(verdict.case, output=False) if len(result.input.cases) > 1 else verdict.outcome
    return map_locations(result, describe_error(outcome))


def map_locations(result: CaseResult, diagnostic: str) -> str:
    """Replace locations in the scratch copy of a chunk with locations in the user's file."""
    name, line_offset = ("<stdin>", 0) if result.origin.upstream else (result.input.name, result.origin.line)
    return _SCRATCH_LOCATION.sub(lambda match: f"{name}:{int(match[1]) + line_offset}", diagnostic)


def _add_argument_lines(result: CaseResult) -> str:
    """Return the reason for an inconclusive verdict, with the line of each function that takes an unknown type."""

    def add_line(match: re.Match[str]) -> str:
        name, text = re.escape(match[1]), result.verdict.case.program.text
        definition = re.search(rf'func\.func (\w+ )?@{name}\(|sym_name = "{name}"', text)
        if not definition or result.origin.upstream:
            return match[0]
        line = result.origin.line + 1 + text.count("\n", 0, definition.start())
        return f"{match[0]} at line {line}"

    return re.sub(r"@([\w$.]+)(?=, argument of type)", add_line, result.verdict.inconclusive)


def _is_unchecked(result: CaseResult) -> bool:
    """Whether a diagnostic that the file does not expect prevented passes from being run or judged."""
    case, status = result.case, result.status
    skips_passes = status is ExitKind.REJECTED or (status is ExitKind.DECLINED and len(case.pipeline.passes) > 1)
    return skips_passes and not _EXPECTED_ERROR.search(case.program.text)


def _describe_unchecked(result: CaseResult) -> str:
    subject = f"the chunk at line {result.origin.line + 1}" if result.origin.marker or result.origin.line else "it"
    if result.origin.upstream:
        subject = f"the output of `{result.origin.upstream}`"
    if result.status is ExitKind.REJECTED:
        return f"{result.input.tool} rejected {subject}: {get_diagnostic(result)}"
    return f"a pass declined {subject}, so the other passes were not checked: {get_diagnostic(result)}"
