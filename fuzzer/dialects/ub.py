"""The ub dialect."""

from fuzzer.dialects.declare import Op
from fuzzer.dialects.declare.props import ANY, make_optional
from fuzzer.ir.attributes import OpaqueAttr

OPS = (
    Op(
        "poison",
        "-> result: any",
        "$attrs{ <$value>} : $type(result)",
        {"value": make_optional(ANY, OpaqueAttr("#ub.poison"))},
        speculatable=True,
    ),
    Op("unreachable", "", "$attrs", pure=False, terminator=True),
)
