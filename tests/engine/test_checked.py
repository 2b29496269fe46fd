import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzer.engine.checked import MAX, MIN, Int64, at, ceil_div, narrow, try_add, try_mul, try_sub
from fuzzer.engine.faults import CheckedOperationError, format_crash_log

INTEGERS = st.integers(MIN, MAX) | st.sampled_from([MIN, MIN + 1, -1, 0, 1, MAX])


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        (lambda: Int64(7) / 0, "division by zero: 7 / 0"),
        (lambda: 7 % Int64(0), "division by zero: 7 % 0"),
        (lambda: ceil_div(Int64(0), 0), "division by zero"),
        (lambda: Int64(MIN) / -1, "division of -9223372036854775808 by -1"),
        (lambda: Int64(MIN) % -1, "division of -9223372036854775808 by -1"),
        (lambda: 1 + Int64(MAX), r"signed integer overflow: 9223372036854775807 \+ 1"),
        (lambda: 0 - Int64(MIN), "signed integer overflow"),
        (lambda: Int64(2**32) * 2**31, "signed integer overflow"),
        (lambda: -Int64(MIN), "negation of"),
        (lambda: Int64(1) << 64, "shift exponent 64 is too large"),
        (lambda: Int64(1) >> -1, "shift exponent -1 is negative"),
        (lambda: Int64(-1) << 1, "left shift of negative value -1"),
        (lambda: Int64(1) << 63, "left shift of 1 by 63 places"),
        (lambda: Int64(2**63), "changed the value to -9223372036854775808"),
        (lambda: narrow(Int64(128), 8), "'int8_t' changed the value to -128"),
        (lambda: narrow(Int64(-1), 32, signed=False), "'uint32_t' changed the value to 4294967295"),
        (lambda: at("abc", Int64(3)), "index 3 out of bounds"),
        (lambda: at("abc", Int64(-1)), "index -1 out of bounds"),
    ],
)
def test_undefined_behavior_raises(operation, message):
    with pytest.raises(CheckedOperationError, match=message):
        operation()


@given(INTEGERS, INTEGERS)
def test_arithmetic_is_exact_or_reports_overflow(a, b):
    for operation, try_operation in ((operator.add, try_add), (operator.sub, try_sub), (operator.mul, try_mul)):
        if MIN <= operation(a, b) <= MAX:
            assert operation(Int64(a), b) == try_operation(a, b) == operation(a, b)
        else:
            assert try_operation(a, b) is None
            with pytest.raises(CheckedOperationError):
                operation(Int64(a), b)
    if b and (a, b) != (MIN, -1):
        quotient, remainder = int(Int64(a) / b), int(Int64(a) % b)
        assert quotient * b + remainder == a and abs(remainder) < abs(b) and remainder * a >= 0
        assert ceil_div(Int64(a), b) == -(-a // b)


def test_int64_is_rejected_as_unchecked_subscript():
    with pytest.raises(TypeError):
        "abc"[Int64(-1)]


def test_crash_log_locates_caller_of_checked_operation():
    def count_tiles(extent, size):
        return extent / size

    with pytest.raises(CheckedOperationError) as exc_info:
        count_tiles(Int64(9), Int64(0))
    headline, frame, *_, summary = format_crash_log(exc_info.value).splitlines()
    location = f"test_checked.py:{count_tiles.__code__.co_firstlineno + 1}"
    assert headline.endswith(f"{location}:16: runtime error: division by zero: 9 / 0")
    assert frame.startswith("    #0 0x") and "::count_tiles " in frame and frame.endswith(location)
    assert summary.startswith("SUMMARY: UndefinedBehaviorSanitizer") and summary.endswith(f"{location}:16")
