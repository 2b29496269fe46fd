"""Bounds a floating-point sum over every order and association of its addends."""

import math
from collections import Counter
from itertools import product

from fuzzer.semantics.rounding import FloatFormat
from fuzzer.semantics.values import Approx, SumTerms

_MAX_ADDENDS = 64
_MAX_PARTITIONS = 3**8  # Eight distinct addends.
_CANCELLATION_FACTOR = 1024  # Above this ratio of magnitudes to sum, the analytic bound is too wide.


def _get_terms(value: float) -> SumTerms:
    if isinstance(value, Approx):
        low, high = value.low, value.high
        return value.terms or SumTerms(1, max(-low, high), 0.0, low, high, ((low, high),))
    numerator, denominator = value.as_integer_ratio()
    grain = (numerator & -numerator) / denominator if value else math.inf
    return SumTerms(1, abs(value), grain, value, value, ((value, value),))


def merge_terms(a: float, b: float, *, subtract: bool) -> SumTerms:
    """Return the addends of `a + b`, or of `a - b` if `subtract` is set. Both operands are finite."""
    left, right = _get_terms(a), _get_terms(b)
    low, high, addends = right.low, right.high, right.addends
    if subtract:
        low, high, addends = -high, -low, tuple((-upper, -lower) for lower, upper in addends)
    count = left.term_count + right.term_count
    addends = left.addends + addends if count <= _MAX_ADDENDS else ()
    return SumTerms(
        count,
        left.magnitude_sum + right.magnitude_sum,
        min(left.granularity, right.granularity),
        left.low + low,
        left.high + high,
        addends,
    )


def bound_sum(terms: SumTerms, format: FloatFormat) -> tuple[float, float]:
    """Return the lowest and the highest result that any order can give, or bounds that enclose them."""
    if terms.addends and terms.magnitude_sum > _CANCELLATION_FACTOR * max(-terms.low, terms.high):
        multiplicities = Counter(terms.addends)
        if math.prod(math.comb(count + 2, 2) for count in multiplicities.values()) <= _MAX_PARTITIONS:
            return _search_orders(multiplicities, format)
    # Each addition is off by at most half a unit in the last place of its result. A whole unit also covers the
    # rounding of `terms.low` and `terms.high`, and a partial sum that earlier errors moved into the next binade.
    error = terms.term_count * format.get_ulp(terms.magnitude_sum)
    return format.round(terms.low - error), format.round(terms.high + error)


def _search_orders(multiplicities: Counter[tuple[float, float]], format: FloatFormat) -> tuple[float, float]:
    """Rounded addition is monotonic, so the extremes of a multiset follow from those of its two-way partitions."""
    addends = [*multiplicities]
    extremes: dict[tuple[int, ...], tuple[float, float]] = {}
    _, *subsets = product(*(range(count + 1) for count in multiplicities.values()))
    for subset in subsets:
        if sum(subset) == 1:
            extremes[subset] = addends[subset.index(1)]
            continue
        # In lexicographic order, the complement of a part is at the mirrored index.
        _, *parts, _ = product(*(range(count + 1) for count in subset))
        pairs = [(extremes[parts[index]], extremes[parts[~index]]) for index in range((len(parts) + 1) // 2)]
        low, high = min(a[0] + b[0] for a, b in pairs), max(a[1] + b[1] for a, b in pairs)
        extremes[subset] = format.round(low), format.round(high)
    low, high = extremes[subsets[-1]]
    # An accumulator of higher precision approaches the exact sum.
    exact_low, exact_high = (format.round(math.fsum(ends)) for ends in zip(*multiplicities.elements(), strict=True))
    return min(low, exact_low), max(high, exact_high)
