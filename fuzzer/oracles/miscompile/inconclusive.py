"""Formats the reason for an inconclusive verdict as `KEY: SUBJECT`.

The key comes from a bounded set, and campaigns store counts by it. The subject names what was not compared.
"""

import re
from collections.abc import Iterable

from fuzzer.semantics.faults import AssertionFailed, Fault, OutOfFuel, UndefinedBehaviour

_MAX_REASONS = 8


def format_reason(key: str, subject: str) -> str:
    return f"{key}: {subject}"


def get_reason_key(reason: str) -> str:
    """Return the key of `reason`, or of the first reason if it is a result of `join_reasons`."""
    return re.split("[:;]", reason, maxsplit=1)[0]


def join_reasons(reasons: Iterable[str]) -> str:
    distinct = [*dict.fromkeys(part for reason in reasons if reason for part in reason.split("; "))]
    omitted_count = len(distinct) - _MAX_REASONS
    return "; ".join(distinct[:_MAX_REASONS]) + (f", and {omitted_count} more" if omitted_count > 0 else "")


def describe_fault(fault: Fault, side: str, function_name: str) -> str:
    """Return the reason for a `fault` in a call of `function_name`. `side` is "source" or "output"."""
    if isinstance(fault, UndefinedBehaviour):
        key = "has undefined behaviour"
    elif isinstance(fault, OutOfFuel):
        key = "runs too long"
    elif isinstance(fault, AssertionFailed):
        key = "fails an assertion"
    elif fault.reason.startswith("op "):
        key = f"has an op of {fault.reason[3:].partition('.')[0]} that the interpreter lacks"
    elif fault.reason.startswith("unspecified"):
        key = "depends on a value that MLIR leaves open"
    else:
        key = "is beyond the interpreter"
    return format_reason(f"the {side} {key}", f"@{function_name}, {fault.reason}")
