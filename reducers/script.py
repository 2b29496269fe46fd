"""A user's interestingness script, in the style of C-Vise and llvm-reduce."""

import os
import re
import shutil
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from corpus import reproducer
from corpus.input_decoding import Source
from fuzzer.case import Case, ExitKind, Outcome, Pipeline, Program, Verdict
from fuzzer.errors import ZerostepError
from fuzzer.execution.diagnostics import decode_log
from fuzzer.execution.limits import Limits
from fuzzer.execution.process import ProcessResult, run_process
from fuzzer.execution.scratch import FileAccess
from fuzzer.targets.paths import UserPaths
from fuzzer.targets.unsafe_inputs import can_name_external_file, get_refusal_reason
from reducers.generic_form_tools import read_program
from reducers.interestingness_tests import Unbatched
from reducers.jobs import ReductionJob, retry_until_found
from reducers.reduction import reduce_with_test
from reducers.timeouts import get_candidate_timeout, measure_call

_RUN_LINE = re.compile(r"^[ \t]*//+[ \t]*RUN:.*\n", re.MULTILINE)
_MAX_HINT_LENGTH = 20_000  # Only this much of a script is searched for tool names, since it can be a large binary.


@dataclass(frozen=True, slots=True)
class Script:
    """The candidate is in the script's working directory under the input's name, and its path is the argument."""

    path: Path
    file_name: str
    header: str  # The input's RUN lines, which the script may read.
    limits: Limits
    access: FileAccess

    @staticmethod
    def create(path: Path, source: Path, program: Program, limits: Limits) -> Script:
        """The script is the user's code, so it can keep logs and counters unless `program` could choose a path."""
        if reason := get_refusal_reason(Case(program, Pipeline()), UserPaths(os.getcwd())):
            raise ZerostepError(f"{source.name}: {reason}")
        header = "".join(_RUN_LINE.findall(program.text))
        directories = (str(path.parent), os.getcwd(), tempfile.gettempdir())
        writable_paths = () if can_name_external_file(program.text, header) else directories
        return Script(path, source.name, header, limits, FileAccess(writable_paths=writable_paths))

    def format_program(self, program: Program) -> str:
        return f"{self.header}{reproducer.strip_header(program.text)}\n"

    def confirm(self, case: Case) -> Verdict | None:
        process = self._run_script(case.program)
        return (
            Verdict(case, Outcome(ExitKind.OUTPUT)) if process.exit_code == 0 and not process.exceeded_limit else None
        )

    def explain_rejection(self, case: Case) -> str:
        process = self._run_script(case.program)
        if process.exceeded_limit:
            limit = "--timeout" if process.exceeded_limit is ExitKind.TIMED_OUT else "--memory"
            return f"{self.path.name} exceeded the limit of {limit}. Raise it."
        last_line = decode_log(process.stderr).strip().rpartition("\n")[2][:300]
        return (
            f"{self.path.name} exits with {process.exit_code} on the input{f' ({last_line})' if last_line else ''}. "
            "Status 0 means interesting, as for C-Vise and llvm-reduce; mlir-reduce uses the opposite convention. "
            "It runs in a scratch directory, so it must use absolute paths for other files."
        )

    def _run_script(self, program: Program) -> ProcessResult:
        files = {self.file_name: self.format_program(program).encode(errors="surrogateescape")}
        argv = ["sh", "-c", 'exec "$0" "$PWD/$1"', str(self.path), self.file_name]
        return run_process(argv, self.limits, files=files, access=self.access)


def create_script_job(
    source: Source, file: str, script_name: str, reader_name: str | None, limits: Limits
) -> ReductionJob:
    path = _find_executable(script_name)
    with path.open(errors="replace") as stream:
        program, reader = read_program(source, reader_name, stream.read(_MAX_HINT_LENGTH), limits)
    script = Script.create(path, Path("input.mlir" if file == "-" else file), program, limits)
    case = Case(program, Pipeline())
    verdict, seconds = measure_call(lambda: retry_until_found(lambda: script.confirm(case)))
    if not verdict:
        raise ZerostepError(script.explain_rejection(case))
    candidate_script = replace(script, limits=replace(limits, timeout=get_candidate_timeout(limits.timeout, seconds)))
    reduce = partial(reduce_with_test, Unbatched(candidate_script.confirm), verdict, reader)
    description = f"what {path.name} finds interesting"
    return ReductionJob(reduce, lambda case, _: script.format_program(case.program), description, (path,))


def _find_executable(name: str) -> Path:
    path = name if os.path.isfile(name) else shutil.which(name)
    if not path:
        raise ZerostepError(f"the test script {name} was not found")
    if not os.access(path, os.X_OK):
        raise ZerostepError(f"the test script {name} is not executable. Run `chmod +x` on it.")
    return Path(path).absolute()
