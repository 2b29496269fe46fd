"""Loads the programs and crash logs that `triage` is given, records them in a store, and reduces the findings."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from corpus import lit
from corpus.finding import Finding, ReplayStatus
from corpus.input_decoding import Source, is_program_name
from corpus.inputs import InputFile
from corpus.store import Store
from fuzzer.campaign.examination import CaseResult
from fuzzer.campaign.file_replay import classify_file_verdict, confirm_file
from fuzzer.campaign.file_verdict import FileVerdict
from fuzzer.campaign.health import require_healthy
from fuzzer.campaign.ingestion import Ingestion
from fuzzer.errors import ZerostepError
from fuzzer.execution.parallel import map_parallel
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.log_excerpts import extract_crashes
from fuzzer.targets.target import get_job_count
from reducers.reduction import reduce_case

_PROGRESS_INTERVAL_SECONDS = 2.0
_PROGRESS_INTERVAL_CRASHES = 10_000


def find_files(paths: Iterable[Path], output_directory: Path) -> list[Path]:
    """Return each file in `paths` once. In directories, skip hidden files and those in `output_directory`."""
    files: dict[Path, Path] = {}
    excluded = output_directory.resolve()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            is_hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if file == path or (not is_hidden and file.is_file() and excluded not in file.resolve().parents):
                files.setdefault(file.resolve(), file)
    return list(files.values())


@dataclass(slots=True)
class FileTriage:
    log_message: Callable[[str], None]
    clock: Callable[[], float] = time.monotonic
    programs: list[InputFile] = field(default_factory=list)
    crashes_by_file: dict[str, Counter[str]] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)  # One for each program without a verdict, and failed reduction.

    def add_source(self, source: Source, load_program: Callable[[Source], InputFile]) -> None:
        """Raise ZerostepError if `source` is neither a crash log nor a program that can be run."""
        if not (source.is_bytecode or is_program_name(source.name)):
            text = source.decode_text(errors="replace")  # Much faster than escapes on binary data, such as a core dump.
            if crashes := Counter(self._log_progress(extract_crashes(text), f"crashes read from {source.name}")):
                self.crashes_by_file[source.name] = crashes
                return
            if "mlir_reproducer" not in text and not lit.parse_run_lines(text):
                raise ZerostepError("neither a crash log, nor a program with a RUN line or a reproducer")
        self.programs.append(load_program(source))

    def record_findings(self, store: Store, jobs: int, *, reduce: bool) -> None:
        ingestion = Ingestion(store)
        try:
            failing = list(self._record_programs(ingestion, jobs))
        finally:  # A log may have come from stdin, so it is stored even after an interrupt.
            self._record_logs(ingestion)
        if reduce:
            self._reduce_findings(store, failing, jobs)

    def _record_programs(self, ingestion: Ingestion, jobs: int) -> Iterator[tuple[Finding, CaseResult]]:
        get_oracle = cache(Oracle)

        def judge_program(file: InputFile) -> FileVerdict | str | ZerostepError:
            """Return the verdict if the file fails, and otherwise its description."""
            try:
                verdict = confirm_file(file, get_oracle)
                return verdict if verdict.failures else _describe_verdict(verdict)
            except ZerostepError as error:
                return error

        jobs = get_job_count(jobs, *(target for file in self.programs for target in file.targets))
        for file, verdict in zip(self.programs, map_parallel(judge_program, self.programs, jobs), strict=True):
            if isinstance(verdict, FileVerdict):
                yield from self._record_failures(ingestion, verdict)
            elif isinstance(verdict, str):
                self.log_message(f"{file.source.name}: {verdict}")
            else:
                self._record_error(f"{file.source.name}: not checked: {verdict}")

    def _record_failures(self, ingestion: Ingestion, verdict: FileVerdict) -> list[tuple[Finding, CaseResult]]:
        source, failing = verdict.file.source, []
        for message in verdict.file.unchecked:
            self.log_message(f"{source.name}: {message}")
        for result, failure in verdict.failures:
            if source.is_bytecode and result.case.program.text == source.create_program().text:
                # A stored reproducer is text, which would not replay this failure.
                self.log_message(f"{source.name}: fails only as bytecode, so no reproducer is stored: {failure.title}")
                self.crashes_by_file[source.name] = Counter(extract_crashes(failure.log))
                continue
            variant_signatures = result.oracle.get_variant_signatures(failure) if result.oracle else []
            try:
                failing.append((ingestion.add_failure(result.verdict, result.input.target, variant_signatures), result))
            except ZerostepError as error:
                self._record_error(f"{source.name}: not checked: {error}")
        self._log_findings(source.name, (finding for finding, _ in failing))
        return failing

    def _record_logs(self, ingestion: Ingestion) -> None:
        count_by_log: Counter[str] = Counter()
        for crashes in self.crashes_by_file.values():
            count_by_log.update(crashes)
        message = f"of {len(count_by_log):,} distinct crashes grouped"
        finding_by_log = dict(self._log_progress(ingestion.add_logs(count_by_log), message))
        for name, crashes in self.crashes_by_file.items():
            self._log_findings(name, filter(None, map(finding_by_log.get, crashes)))

    def _reduce_findings(self, store: Store, failing: list[tuple[Finding, CaseResult]], jobs: int) -> None:
        """Reduce each finding once, from its smallest program."""
        attempted_ids: set[str] = set()
        for finding, result in sorted(failing, key=lambda pair: len(pair[1].verdict.case.program.text)):
            current, verdict, target = store.get_finding(finding.id), result.verdict, result.input.target
            if not verdict.failure or current.id in attempted_ids or current not in store.get_unreduced_findings():
                continue
            attempted_ids.add(current.id)
            self.log_message(f"reducing {current.id}: {current.title}")
            try:
                reduced = reduce_case(verdict.case, verdict.failure, result.oracle or Oracle(target), jobs=jobs)
                require_healthy(target)
            except ZerostepError as error:
                self._record_error(f"{current.id}: stored without reduction: {error}")
            else:
                command = target.build_command(reduced.case.pipeline)
                store.replace_case(current.id, reduced.verdict, command, reduced=reduced.finished)

    def _record_error(self, message: str) -> None:
        self.errors.append(message)
        self.log_message(message)

    def _log_findings(self, name: str, findings: Iterable[Finding]) -> None:
        for finding in {finding.id: finding for finding in findings}.values():
            self.log_message(f"{name}: {finding.id} {finding.title}")

    def _log_progress[T](self, items: Iterable[T], message: str) -> Iterator[T]:
        """Yield `items`, and at intervals log their count followed by `message`."""
        logged_time = self.clock()
        for count, item in enumerate(items, 1):
            yield item
            if count % _PROGRESS_INTERVAL_CRASHES == 0 or self.clock() - logged_time > _PROGRESS_INTERVAL_SECONDS:
                self.log_message(f"{count:,} {message}")
                logged_time = self.clock()


def _describe_verdict(verdict: FileVerdict) -> str:
    result = classify_file_verdict(verdict)
    if result.status in (ReplayStatus.REJECTED, ReplayStatus.INCONCLUSIVE):
        return f"{result.status}: {result.reason}"
    return "; ".join(["does not fail", *verdict.list_remarks()])
