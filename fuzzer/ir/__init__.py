"""A lightweight MLIR: operations, types and attributes of any dialect, with a parser, a printer and a verifier."""

import sys

# Recursive walks must support IR at the parser's nesting limit, in workers and in users' programs too.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
