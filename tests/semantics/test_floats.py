"""An interval must contain every result that MLIR allows, and be narrow enough to detect a wrong one."""

import itertools
import math
import struct
from fractions import Fraction
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzer.semantics import floats
from fuzzer.semantics.rounding import get_float_format
from fuzzer.semantics.values import UNKNOWN, is_exact, may_equal

F32 = get_float_format("f32")
numbers = st.floats(-(2.0**40), 2.0**40, width=32) | st.integers(-1000, 1000).map(float)


@pytest.mark.parametrize("name", ["f16", "bf16", "f32", "f64"])
@given(value=st.floats(allow_nan=False, allow_infinity=False) | st.floats(-70000, 70000) | st.floats(-1e-38, 1e-38))
def test_fast_rounding_agrees_with_exact_rounding(name, value):
    format = get_float_format(name)
    assert format.round(value) == format.round_exact(Fraction(value))
    assert format.decode_bits(format.encode_bits(format.round(value))) == format.round(value)


@given(bits=st.integers(0, 0x7F7FFFFF) | st.integers(0, 0x7F7F).map(lambda high: high << 16 | 0x8000))
def test_bf16_is_the_rounded_top_half_of_f32(bits):
    (value,) = struct.unpack(">f", bits.to_bytes(4))
    bf16 = get_float_format("bf16")
    assert bf16.encode_bits(bf16.round(value)) == bits + 0x7FFF + (bits >> 16 & 1) >> 16


@pytest.mark.parametrize("name", ["addf", "mulf"])
@given(terms=st.lists(numbers, min_size=2, max_size=5))
def test_a_reduction_allows_every_order(name, terms):
    if name == "mulf":
        terms = [term for term in terms if 2.0**-20 < abs(term) < 2.0**20] or [1.0]
    allowed = reduce(floats.make_binary_kernel(name, F32, floats.REASSOC), terms)
    for order in itertools.permutations(terms):
        assert may_equal(allowed, reduce(floats.make_binary_kernel(name, F32), order))


def test_a_long_sum_allows_absorption_of_small_terms():
    terms = [0.9] * 200 + [2.0**24]
    allowed = reduce(floats.make_binary_kernel("addf", F32, floats.REASSOC), map(F32.round, terms))
    assert may_equal(allowed, 2.0**24)
    assert not may_equal(allowed, 2.0**24 * 1.001)


@pytest.mark.parametrize(("small_count", "highest"), [(2, 2.0), (3, 3.0), (14, 24.0)])
def test_a_sum_with_cancellation_allows_only_what_some_order_gives(small_count, highest):
    allowed = reduce(floats.make_binary_kernel("addf", F32, floats.REASSOC), [1e8, -1e8, *[1.0] * small_count])
    assert may_equal(allowed, 0.0) and may_equal(allowed, float(small_count))
    assert not may_equal(allowed, -1.0) and not may_equal(allowed, highest + 1)


@given(terms=st.lists(numbers, min_size=2, max_size=4), index=st.integers(0, 1))
def test_a_reassociated_difference_allows_every_order(terms, index):
    subtrahend = terms[index]
    allowed = floats.make_binary_kernel("subf", F32, floats.REASSOC)(
        reduce(floats.make_binary_kernel("addf", F32, floats.REASSOC), terms), subtrahend
    )
    for order in itertools.permutations([*terms, -subtrahend]):
        total = reduce(floats.make_binary_kernel("addf", F32), order)
        assert may_equal(allowed, total) or (total == 0 and may_equal(allowed, -total))


def test_a_sum_that_never_rounds_is_exact():
    total = reduce(floats.make_binary_kernel("addf", F32, floats.REASSOC), [1.5, -3.0, 1024.0])
    assert is_exact(total)
    assert not may_equal(total, F32.round(1022.5001))


@given(a=numbers, b=numbers, c=numbers)
def test_contraction_allows_fused_and_unfused(a, b, c):
    allowed = floats.make_fma_kernel(F32, frozenset({"contract"}))(a, b, c)
    assert may_equal(allowed, floats.make_fma_kernel(F32)(a, b, c))
    assert may_equal(allowed, F32.round(F32.round(a * b) + c))


@given(a=st.floats(width=32), b=st.floats(width=32))
def test_arcp_allows_multiplication_by_the_reciprocal(a, b):
    allowed = floats.make_binary_kernel("divf", F32, frozenset({"arcp"}))(a, b)
    assert allowed is UNKNOWN or may_equal(
        allowed, floats.make_binary_kernel("mulf", F32)(a, floats.make_binary_kernel("divf", F32)(1.0, b))
    )


def test_tolerance_stays_tight_after_cancellation():
    e = floats.make_kernel(math.exp, F32, ulps=8)(1.0)
    difference = floats.make_binary_kernel("subf", F32)(e, F32.round(math.e))
    assert may_equal(difference, 2.0**-22)
    assert not may_equal(difference, 1e-4)
    assert floats.make_comparison_kernel(1)(difference, 0.0) is UNKNOWN


def test_signed_zeros_differ_except_under_nsz_and_maxnumf():
    assert not may_equal(floats.make_binary_kernel("mulf", F32)(-1.0, 0.0), 0.0)
    assert may_equal(floats.make_binary_kernel("mulf", F32, frozenset({"nsz"}))(-1.0, 0.0), 0.0)
    assert may_equal(floats.make_binary_kernel("maxnumf", F32)(-0.0, 0.0), -0.0)
    assert not may_equal(floats.make_binary_kernel("maximumf", F32)(-0.0, 0.0), -0.0)
