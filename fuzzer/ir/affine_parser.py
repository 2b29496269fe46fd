"""Parses affine expressions, maps and sets."""

from collections.abc import Callable

from fuzzer.ir.affine import AffineMap, Binary, Dim, Expr, IntegerSet, Sym, negate_expr
from fuzzer.ir.scanner import MAX_NESTING, WORD, Scanner, compile_token

_PRODUCT = compile_token(r"\*|(?:mod|floordiv|ceildiv)\b")
_SUM = compile_token(r"\+|-(?!>)")
_RELATION = compile_token(r">\s*=|<\s*=|=\s*=")


def parse_expr(scanner: Scanner, parse_variable: Callable[[], Expr]) -> Expr:
    """`parse_variable` parses one reference to a dimension or a symbol."""

    # Each function also returns the height of its tree, because every term of a sum adds one level.
    def make_binary(op: str, left: tuple[Expr, int], right: tuple[Expr, int]) -> tuple[Expr, int]:
        height = max(left[1], right[1]) + 1
        if height > MAX_NESTING:
            scanner.fail_too_deep()
        return Binary(op, left[0], right[0]), height

    def negate_operand(operand: tuple[Expr, int]) -> tuple[Expr, int]:
        return (-operand[0], 0) if isinstance(operand[0], int) else make_binary("*", operand, (-1, 0))

    def parse_factor() -> tuple[Expr, int]:
        first = scanner.text[scanner.pos : scanner.pos + 1]
        if first not in ("-", "("):
            return scanner.parse_integer() if first.isdigit() else parse_variable(), 0
        scanner.expect(first)
        scanner.enter_nesting()
        inner = negate_operand(parse_factor()) if first == "-" else parse_sum()
        scanner.depth -= 1
        if first == "(":
            scanner.expect(")")
        return inner

    def parse_product() -> tuple[Expr, int]:
        left = parse_factor()
        while operator := scanner.match(_PRODUCT):
            left = make_binary(operator[1], left, parse_factor())
        return left

    def parse_sum() -> tuple[Expr, int]:
        left = parse_product()
        while sign := scanner.match(_SUM):
            left = make_binary("+", left, parse_product() if sign[1] == "+" else negate_operand(parse_product()))
        return left

    return parse_sum()[0]


def _parse_header(scanner: Scanner) -> tuple[int, int, Callable[[], Expr]]:
    def parse_name() -> str:
        return scanner.expect_token(WORD, "a dimension or a symbol")

    dims = scanner.parse_list("()", parse_name)
    symbols = scanner.parse_list("[]", parse_name) if scanner.peek("[") else []
    variables: dict[str, Expr] = {dim: Dim(i) for i, dim in enumerate(dims)}
    variables.update({symbol: Sym(i) for i, symbol in enumerate(symbols)})

    def parse_variable() -> Expr:
        start, word = scanner.pos, parse_name()
        return variables[word] if word in variables else scanner.fail(f"'{word}' is not a dimension or a symbol", start)

    return len(dims), len(symbols), lambda: parse_expr(scanner, parse_variable)


def parse_map(scanner: Scanner) -> AffineMap:
    """Parse the `<...>` after the keyword `affine_map`."""
    scanner.expect("<")
    affine_map = parse_bare_map(scanner)
    scanner.expect(">")
    return affine_map


def parse_bare_map(scanner: Scanner) -> AffineMap:
    dims, symbols, parse_result = _parse_header(scanner)
    scanner.expect("->")
    return AffineMap(dims, symbols, tuple(scanner.parse_list("()", parse_result)))


def parse_set(scanner: Scanner) -> IntegerSet:
    """Parse the `<...>` after the keyword `affine_set`."""
    scanner.expect("<")
    dims, symbols, parse_side = _parse_header(scanner)

    def parse_constraint() -> tuple[Expr, bool]:
        left, relation, right = parse_side(), scanner.expect_token(_RELATION, "'>=', '<=' or '=='")[0], parse_side()
        if relation == "<":
            left, right = right, left
        return left if right == 0 else Binary("+", left, negate_expr(right)), relation == "="

    scanner.expect(":")
    constraints = scanner.parse_list("()", parse_constraint)
    scanner.expect(">")
    return IntegerSet(dims, symbols, tuple(constraints))
