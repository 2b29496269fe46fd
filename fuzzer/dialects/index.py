"""The index dialect."""

from fuzzer.dialects.arith import CAST, INT_PREDICATES, is_index_cast
from fuzzer.dialects.declare import Op, mark_speculatable
from fuzzer.dialects.declare.props import BOOL, Prop, make_int, parse_keyword
from fuzzer.ir.attributes import OpaqueAttr
from fuzzer.ir.core import Operation
from fuzzer.ir.literals import is_int_in_range
from fuzzer.ir.types import INDEX

_PREDICATES = {word: OpaqueAttr(f"#index<cmp_predicate {word}>") for word in INT_PREDICATES}
_WORDS = {str(attribute): word for word, attribute in _PREDICATES.items()}
_PREDICATE = Prop(
    lambda attribute: str(attribute) in _WORDS,
    lambda parser: _PREDICATES[parse_keyword(parser, INT_PREDICATES)],
    lambda attribute: _WORDS[str(attribute)],
)
_BINARY = "lhs: index, rhs: index -> result: index"


def _check_cast(op: Operation) -> str | None:
    return None if is_index_cast(op.operands[0].type, op.result.type) else "needs an index on one side only"


OPS = mark_speculatable(
    Op("add sub mul maxs maxu mins minu shl shrs shru and or xor", _BINARY, "$lhs, $rhs $attrs"),
    Op("casts castu", "in: integer|index -> out: integer|index", "$in" + CAST, check_types=_check_cast),
    Op("cmp", "lhs: index, rhs: index -> result: i1", "$pred($lhs, $rhs) $attrs", {"pred": _PREDICATE}),
    Op("sizeof", "-> result: index", "$attrs"),
    Op(
        "constant",
        "-> result: index",
        "$attrs $value",
        {"value": make_int(INDEX, lambda value: is_int_in_range(value, INDEX))},
    ),
    Op("bool.constant", "-> result: i1", "$attrs $value", {"value": BOOL}),
)
OPS += (Op("divs divu ceildivs ceildivu floordivs rems remu", _BINARY, "$lhs, $rhs $attrs", divides=True),)
