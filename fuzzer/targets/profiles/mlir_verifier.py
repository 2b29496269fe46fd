"""The wording of MLIR's verifier diagnostics. Rule patterns match text from `normalize_message`."""

import re

_GENERIC_RULES = (
    "using value defined outside",
    "null operand",
    "must be the last operation",
    "block with no term",
    "empty block",
    "branch has",
    "type mismatch for bb",
)
RULE_NAME_BY_PATTERN = {
    **{rule: rule for rule in _GENERIC_RULES},
    "does not reference a (valid|symbol)|reference to undefined|must reference a global": "does not reference a valid",
    "control flow edge": "along control flow edge",
    "(cannot be used as a|must be a valid) (dimension|symbol)": "invalid affine operand",
    "expects region #_ to have": "too many blocks",
    "expects parent op|must appear in": "wrong parent",
    "offset _ is out-of-bounds|runs out-of-bounds": "slice out of bounds",
    "created with unregistered dialect": "its dialect is not loaded",
    "inferred input/output operand .* to be": (
        "linalg: inferred input/output operand #_ has shape's dimension #_ to be greater than or equal to _"
    ),
    "redefinition of symbol": "redefinition of symbol",
}
"""Rules that apply to ops of any dialect, and rules with several wordings. The names are part of signatures."""

LOCATION_PREFIX = re.compile(r"^loc\(.*?\): ")  # How a location with no file and line is printed.
OP_ERROR = re.compile(r"'(?P<dialect>\w+)\.[\w.]+' op (?P<rule>.*)")
ACTUAL_VALUE_CLAUSE = re.compile(r",? but (?:got|found|provided)|, has |: [^a-z]| in \(d0")
TYPE_CONSTRAINT = re.compile(r"^(operand|result) #_ must be.*")
FREED_VALUE = re.compile(r"operand is unlinked|<<NULL TYPE>>")
# These rules check an operand's value, so they fail after any pass that folds the operand to a constant.
CONSTANT_VALUE_RULE = re.compile(r"(?:constant|static).*positive|non-negative|zero tile|kDynamic marker")
QUOTED_SOURCE_AND_OP = re.compile(r'error: .*\n(?P<line>.*)\n *\^\n.*see current operation: \n?[^"\n]*"(?P<op>[\w.]+)"')
IMPLICIT_DIALECTS = ("builtin", "func")  # Nearly every program uses them, and custom syntax may omit their prefix.
CONVERSION_PASS = re.compile(r"-to-|^(convert|lower)-|-conversion$")
TYPE_RULE = re.compile(r"type|shape|\bsizes?\b(?! provided)|\brank|indices")
