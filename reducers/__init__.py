"""Reduces a failing case with one search, and passes that propose smaller candidates to it."""

from reducers.reduction import ReductionResult, reduce_case
from reducers.search import ReductionProgress

__all__ = ["ReductionProgress", "ReductionResult", "reduce_case"]
