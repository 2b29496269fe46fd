"""A reduction that is ready to run, and the code that runs it and writes its result."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from corpus import reproducer
from fuzzer.case import Case, Failure
from fuzzer.targets.target import Target
from reducers import output_file
from reducers.display import show_progress
from reducers.reduction import ReductionOptions, ReductionResult
from reducers.search import ReductionProgress

_OUTPUT_PATH_FLAG = re.compile(r"^(-o|--mlir-(?:pass-pipeline-crash|generate)-reproducer)=(?!-$).*", re.DOTALL)
_MAX_ATTEMPTS, _MAX_RETRY_SECONDS = 8, 1.0


@dataclass(slots=True)
class ReductionJob:
    reduce: Callable[[ReductionOptions], ReductionResult]
    format_case: Callable[[Case, Failure | None], str]
    description: str  # What every candidate must preserve.
    protected_paths: tuple[Path, ...] = ()  # The output must not overwrite these.
    saved_case: Case | None = None  # The last intermediate result that was written.

    def run(self, options: ReductionOptions, path: Path | None) -> tuple[ReductionResult, str]:
        """Return the result and its text. `path` is rewritten after every step."""

        def handle_progress(progress: ReductionProgress) -> None:
            if path and progress.best is not self.saved_case:
                output_file.write_text(path, self.format_case(progress.best, None))
                self.saved_case = progress.best
            update_display(progress)

        with show_progress() as update_display:
            result = self.reduce(replace(options, on_progress=handle_progress))
        text = self.format_case(result.case, result.verdict.failure)
        if path:
            output_file.write_text(path, text)
        return result, text


def format_reproducer(target: Target, case: Case, failure: Failure | None) -> str:
    """Output paths become `%t`, because a RUN line that names another output file is rejected."""
    argv = [_OUTPUT_PATH_FLAG.sub(r"\1=%t", word) for word in target.build_command(case.pipeline)]
    return reproducer.render_text(case.program, argv, failure)


def retry_until_found[T](find: Callable[[], T | None]) -> T | None:
    """Call `find` a few times, so that a flaky failure of the input is not missed."""
    deadline = time.monotonic() + _MAX_RETRY_SECONDS
    for _ in range(_MAX_ATTEMPTS):
        if (result := find()) or time.monotonic() > deadline:
            return result
    return None
