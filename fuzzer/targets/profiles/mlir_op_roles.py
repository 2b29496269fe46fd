"""The roles of ops in a reduced program. Each pattern matches a whole op name."""

import re

# Ops that only make a program well formed.
STRUCTURAL_OP = re.compile(r"builtin\..*|\w+\.(module|func|return|yield|terminator)")
# Ops that only provide an operand for another op.
OPERAND_SOURCE_OP = re.compile(r"\w+\.(constant|const|const_shape|empty|alloca?)")
CAST_OP = re.compile(r"\w+\.cast")
# The two directions of a memory access are usually lowered by one function.
ACCESS_DIRECTION = re.compile(r"load|store|read|write")
