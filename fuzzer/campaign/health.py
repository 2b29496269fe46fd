"""Health checks, which distinguish a compiler that has a bug from one that does not work at all."""

import re
import time
from collections.abc import Callable

from fuzzer.case import Case, ExitKind, Outcome, Pipeline, Program, Verdict
from fuzzer.errors import ZerostepError
from fuzzer.execution.cancellation import raise_if_cancelled
from fuzzer.execution.diagnostics import describe_error
from fuzzer.execution.limits import Limits
from fuzzer.targets.target import Target

_EMPTY_MODULE = Case(Program("module {}\n"), Pipeline())
_INVALID_PROGRAM = Case(Program("zerostep ) health ( check\n"), Pipeline())
_RETRY_INTERVAL = 0.2
_LOCATED_ERROR = re.compile(r":\d+:\d+: error: ")


class OutageError(ZerostepError):
    """The compiler did not work for longer than the caller could wait."""


class CompilerReplacedError(OutageError):
    """The compiler works, but its version is no longer `Target.version`."""


def require_healthy(*targets: Target | None) -> None:
    """Raise ZerostepError unless each target compiles an empty module and still has its version."""
    for target in targets:
        if target and not target.in_process:
            _check_target(target)


def _check_target(target: Target) -> None:
    _check_empty_module(target)
    if target.version != target.query_version():
        _check_empty_module(target)  # An outage that starts between the two runs also changes the --version output.
        if (version := target.query_version()) != target.version:
            raise CompilerReplacedError(f"the version of {_get_tool(target)} is now {version}, not {target.version}")


def has_printed_module(outcome: Outcome) -> bool:
    """Whether a run that requested the generic form printed an op."""
    return outcome.output is not None and '"(' in outcome.output.text


def is_conclusive(verdict: Verdict, target: Target) -> bool:
    """Whether `verdict` has evidence that an outage cannot imitate: a stack, a module or a source location."""
    failure, outcome = verdict.failure, verdict.outcome
    if target.in_process or (failure and (failure.stack or failure.mismatch)):
        return True
    if outcome.status is ExitKind.OUTPUT:
        return bool(target.passes) and not outcome.missing_output
    is_diagnostic = outcome.status in (ExitKind.REJECTED, ExitKind.DECLINED, ExitKind.INVALID_OUTPUT)
    return is_diagnostic and bool(_LOCATED_ERROR.search(outcome.log))


def can_reject_input(target: Target) -> bool:
    """Whether exit status 0 from `target` is evidence that it read the program. False for a tool like `true`."""
    return bool(target.passes) or _run_probe(target, _INVALID_PROGRAM).status is ExitKind.REJECTED


def retry_until_timeout[T](
    action: Callable[[], T],
    timeout: float,
    on_failure: Callable[[str], None],
    clock: Callable[[], float] = time.monotonic,
) -> T:
    """Call `action` until it raises no ZerostepError. Raise OutageError if it still fails after `timeout` seconds."""
    deadline = clock() + timeout
    while True:
        try:
            return action()
        except CompilerReplacedError:
            raise
        except ZerostepError as error:
            on_failure(str(error))
            if clock() >= deadline:
                raise OutageError(str(error)) from None
        time.sleep(_RETRY_INTERVAL)
        raise_if_cancelled()


def _check_empty_module(target: Target) -> None:
    outcome = _run_probe(target, _EMPTY_MODULE)
    if target.passes:
        is_healthy = has_printed_module(outcome)
    elif outcome.status is ExitKind.REJECTED:  # A translator may reject an empty module, but not with a parse error.
        is_healthy = outcome.log != _run_probe(target, _INVALID_PROGRAM).log
    else:
        is_healthy = outcome.status is ExitKind.OUTPUT
    if not is_healthy:
        raise ZerostepError(f"{_get_tool(target)} does not compile an empty module: {describe_outcome(outcome)}")


def describe_outcome(outcome: Outcome) -> str:
    """Return one line that says why a run produced no module."""
    diagnostic = (
        describe_error(outcome).removeprefix("error: ") if outcome.log.strip() or outcome.missing_output else ""
    )
    match outcome.status:
        case ExitKind.OUTPUT:
            return "it printed no module"
        case ExitKind.REJECTED | ExitKind.DECLINED:
            return diagnostic or "it failed with no diagnostic"
        case _:
            status = outcome.status.replace("-", " ") + (f" ({outcome.signal})" if outcome.signal else "")
            return f"{status}: {diagnostic}" if diagnostic else status


def _run_probe(target: Target, case: Case) -> Outcome:
    return target.run_case(case, symbolize=False, timeout=max(target.limits.timeout, Limits().timeout))


def _get_tool(target: Target) -> str:
    return target.build_command(Pipeline())[0]
