"""Replays files that have RUN lines and no stored history."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from corpus.finding import ReplayStatus
from corpus.input_decoding import find_programs, read_source
from corpus.inputs import InputFile, load_file
from fuzzer.campaign.file_verdict import FileVerdict, get_diagnostic, judge_file
from fuzzer.campaign.health import is_conclusive, require_healthy
from fuzzer.campaign.replay import ReplayOptions, create_inconclusive_result, retry_after_outages, wait_until_healthy
from fuzzer.campaign.reproduction import ReplayResult, require_input_validation
from fuzzer.case import ExitKind
from fuzzer.errors import ZerostepError
from fuzzer.execution.limits import Limits
from fuzzer.execution.parallel import map_parallel
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import TargetSpec
from fuzzer.targets.target import get_job_count

_HANG_HEADER = re.compile(rb"^// SYMPTOM: hang\b", re.MULTILINE)


def replay_files(
    directory: Path, tool: str | None, limits: Limits, revert: tuple[str, ...], options: ReplayOptions
) -> Iterator[tuple[str, ReplayResult]]:
    """Yield the name and result of each file. `limits` apply to hangs, and `options.long_timeout` to the others."""
    if not (paths := find_programs(directory)):
        raise ZerostepError(f"{directory} is not a campaign, and has no .mlir files")
    if tool:
        TargetSpec(tool, (), limits, revert).open()  # An error in --target is reported once, and not for each file.
    long_limits, get_oracle = replace(limits, timeout=options.long_timeout or limits.timeout), cache(Oracle)

    def load_path(path: Path) -> InputFile | ReplayResult:
        try:
            source = read_source(path)
            is_hang = _HANG_HEADER.search(source.data)
            return load_file(source, target=tool, limits=limits if is_hang else long_limits, revert=revert)
        except ZerostepError as error:
            return ReplayResult(ReplayStatus.REJECTED, reason=str(error))

    def replay_file(file: InputFile | ReplayResult) -> ReplayResult:
        if isinstance(file, ReplayResult):
            return file
        classify = partial(_classify_file, file, get_oracle)
        return retry_after_outages(classify, file.targets[0], options, create_inconclusive_result)

    files = list(map(load_path, paths))
    targets = dict.fromkeys(target for file in files if isinstance(file, InputFile) for target in file.targets)
    for target in targets:
        wait_until_healthy(target.with_limits(limits), options)
    names = (str(path.relative_to(directory) if directory.is_dir() else path) for path in paths)
    yield from zip(names, map_parallel(replay_file, files, get_job_count(options.jobs, *targets)), strict=True)
    if not targets and not tool:
        raise ZerostepError(f"no file in {directory} could be run. Name a compiler with --target TOOL.")


def confirm_file(file: InputFile, get_oracle: Callable[..., Oracle]) -> FileVerdict:
    """Judge `file`. Results that an outage can imitate must recur, each time followed by a passed health check."""
    earlier_statuses: list[set[ExitKind]] = []
    while True:
        verdict = judge_file(file, get_oracle=get_oracle)
        suspects = [result for result in verdict.results if not is_conclusive(result.verdict, result.input.target)]
        require_healthy(*dict.fromkeys(result.input.target for result in suspects))
        statuses = {result.status for result in suspects}
        if not statuses or statuses in earlier_statuses:
            return verdict
        earlier_statuses.append(statuses)


def classify_file_verdict(verdict: FileVerdict) -> ReplayResult:
    if failures := verdict.failures:
        return ReplayResult(ReplayStatus.FAILS, failures[0][1])
    if verdict.is_rejected:
        return ReplayResult(ReplayStatus.REJECTED, reason=get_diagnostic(verdict.results[0]))
    if reasons := verdict.list_inconclusive_reasons():
        return create_inconclusive_result("; ".join(reasons))
    if declined := next((result for result in verdict.results if result.status is ExitKind.DECLINED), None):
        return ReplayResult(ReplayStatus.DECLINED, reason=get_diagnostic(declined))
    return require_input_validation(ReplayResult(ReplayStatus.PASSES), verdict.file.targets[0])


def _classify_file(file: InputFile, get_oracle: Callable[..., Oracle]) -> ReplayResult:
    return classify_file_verdict(confirm_file(file, get_oracle))
