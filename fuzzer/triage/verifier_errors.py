"""Determines which verifier rule a pass's output violates, in terms that do not depend on the program."""

import re

from fuzzer.execution.diagnostics import get_first_error, normalize_message, strip_op_names
from fuzzer.targets.profiles import mlir_verifier


def get_violated_rule(log: str) -> str:
    """Op names and types are omitted, because one bug in a pass affects many ops of a dialect and many types."""
    error = mlir_verifier.LOCATION_PREFIX.sub("", get_first_error(log))
    match = mlir_verifier.OP_ERROR.match(error)
    dialect, rule = match.groups() if match else ("", error)
    rule = re.sub(r"'\w+'", "_", strip_op_names(normalize_message(rule)))
    for pattern, name in mlir_verifier.RULE_NAME_BY_PATTERN.items():
        if re.search(pattern, rule):
            return name
    rule = mlir_verifier.TYPE_CONSTRAINT.sub(
        "a value has the wrong type", mlir_verifier.ACTUAL_VALUE_CLAUSE.split(rule)[0]
    )
    return f"{dialect}: {rule}" if dialect else rule


def has_freed_value(log: str) -> bool:
    return bool(mlir_verifier.FREED_VALUE.search(get_first_error(log)))


def get_cause_and_rule(log: str, blamed_pass: str, rule: str) -> tuple[str, str]:
    """Return the signature parts of invalid output that `blamed_pass` produced without folding.

    An op from the input becomes invalid when its context changes. Every conversion does that to an op that should
    have been lowered first, and a pass that changes types invalidates each op that it does not handle by another rule.
    """
    if not _is_op_from_input(log):
        return blamed_pass, rule
    cause = "partial conversion" if mlir_verifier.CONVERSION_PASS.search(blamed_pass) else blamed_pass
    return cause, "the types around an op were changed" if "type" in rule else rule


def _is_op_from_input(log: str) -> bool:
    """An op that a pass creates has the location of the op that it replaces, so the quoted line names another op."""
    match = mlir_verifier.QUOTED_SOURCE_AND_OP.match(log, log.find("error: "))
    if not match:
        return False
    name_pattern = re.sub(rf"^({'|'.join(mlir_verifier.IMPLICIT_DIALECTS)})\.", r"(\1\\.)?", match["op"])
    return bool(re.search(rf'(^|[\s"]){name_pattern}(?![\w.])', match["line"]))
