"""Integer sets defined by linear constraints. Coefficients are unbounded, because elimination makes them grow."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from math import gcd

from fuzzer.engine.faults import require

Row = tuple[int, ...]
"""The constant term, followed by one coefficient per variable."""

LinearForm = Mapping[Hashable, int]
"""Coefficients by variable identifier, with the constant term under the key `ONE`."""

ONE = "one"
_MAX_ROWS = 200  # Elimination can square the number of rows at every step.


@dataclass(frozen=True, slots=True)
class Relation:
    """The integer points at which every equality row is zero and every inequality row is nonnegative."""

    ids: tuple[Hashable, ...] | None  # The identifier of each variable. None if no identifier was ever assigned.
    equalities: tuple[Row, ...] = ()
    inequalities: tuple[Row, ...] = ()

    @staticmethod
    def from_forms(equalities: Iterable[LinearForm] = (), inequalities: Iterable[LinearForm] = ()) -> Relation:
        groups = [*equalities], [*inequalities]
        ids = tuple({id: None for forms in groups for form in forms for id in form if id != ONE})
        rows = (tuple(tuple([form.get(id, 0) for id in (ONE, *ids)]) for form in forms) for forms in groups)
        return Relation(ids or None, *rows)

    def ensure_ids(self) -> Relation:
        """Replace `ids=None`, which a relation without variables has, with an empty tuple."""
        return self if self.ids is not None else replace(self, ids=())

    def rename_ids(self, new_ids: Mapping[Hashable, Hashable]) -> Relation:
        return replace(self, ids=tuple(new_ids.get(id, id) for id in self.ids or ()))

    def intersect(self, other: Relation) -> Relation:
        first, second = align(self, other)
        return Relation(first.ids, first.equalities + second.equalities, first.inequalities + second.inequalities)

    def is_empty(self) -> bool:
        """True is exact. False is conservative: a relation can have rational points but no integer points."""
        inequalities = _eliminate_equalities([*self.equalities], [*self.inequalities])
        return inequalities is None or _is_infeasible(inequalities)


def align(first: Relation, second: Relation) -> tuple[Relation, Relation]:
    """Return `first` and `second` over the union of their variables, matched by identifier."""
    require(first.ids is not None and second.ids is not None, "both spaces must have identifiers to be aligned")
    ids = tuple(dict.fromkeys((*(first.ids or ()), *(second.ids or ()))))
    return _extend_columns(first, ids), _extend_columns(second, ids)


def _extend_columns(relation: Relation, ids: tuple[Hashable, ...]) -> Relation:
    if relation.ids == ids:
        return relation
    column_by_id = {id: column for column, id in enumerate(relation.ids or (), 1)}
    columns = [0, *(column_by_id.get(id) for id in ids)]
    groups = relation.equalities, relation.inequalities
    return Relation(
        ids, *(tuple(tuple([0 if i is None else row[i] for i in columns]) for row in rows) for rows in groups)
    )


def _combine_rows(first: Row, first_scale: int, second: Row, second_scale: int) -> Row:
    return tuple([a * first_scale + b * second_scale for a, b in zip(first, second, strict=True)])


def _eliminate_equalities(equalities: list[Row], inequalities: list[Row]) -> list[Row] | None:
    """Solve `equalities` over the integers and substitute into `inequalities`. Return None if there is no solution."""
    while equalities:
        row = equalities.pop()
        divisor = gcd(*row[1:])
        if row[0] % divisor if divisor else row[0]:
            return None
        if not divisor:
            continue
        row = tuple([entry // divisor for entry in row])
        pivot = min((column for column in range(1, len(row)) if row[column]), key=lambda column: abs(row[column]))
        if abs(row[pivot]) == 1:
            pivot_row = tuple([entry * row[pivot] for entry in row])
        else:  # One step of Euclid's algorithm, as a change of variable that reduces the row's coefficients.
            pivot_row = tuple([0 if column in (0, pivot) else entry // row[pivot] for column, entry in enumerate(row)])
            equalities.append(row)
        equalities, inequalities = (
            [_combine_rows(other, 1, pivot_row, -other[pivot]) if other[pivot] else other for other in rows]
            for rows in (equalities, inequalities)
        )
    return inequalities


def _is_infeasible(rows: list[Row]) -> bool:
    """Return True if Fourier-Motzkin elimination, with integer tightening, proves that `rows` have no solution."""
    while True:
        tightest: dict[Row, int] = {}
        for row in rows:
            if divisor := gcd(*row[1:]):
                direction, constant = tuple([entry // divisor for entry in row[1:]]), row[0] // divisor
                tightest[direction] = min(constant, tightest.get(direction, constant))
            elif row[0] < 0:
                return True
        if not tightest:
            return False
        rows = [(constant, *direction) for direction, constant in tightest.items()]
        columns = [*zip(*rows, strict=True)]
        pivot = min((i for i in range(1, len(columns)) if any(columns[i])), key=lambda i: _estimate_cost(columns[i]))
        lower, upper = [row for row in rows if row[pivot] > 0], [row for row in rows if row[pivot] < 0]
        if len(rows) + len(lower) * len(upper) > _MAX_ROWS:
            return False
        rows = [row for row in rows if not row[pivot]]
        rows += [_combine_rows(a, -b[pivot], b, a[pivot]) for a in lower for b in upper]


def _estimate_cost(column: Row) -> tuple[bool, int]:
    """Return (is inexact, new row count). Elimination is exact if all lower or all upper bounds have coefficient 1."""
    return max(column) > 1 and min(column) < -1, sum(entry > 0 for entry in column) * sum(entry < 0 for entry in column)
