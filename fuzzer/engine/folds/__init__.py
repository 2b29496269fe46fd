"""Folds and canonicalization patterns, one module per dialect. Importing a module registers its rules."""

from fuzzer.engine.folds import affine, arith, cf, index, linalg, math, memref, scf, tensor
from fuzzer.engine.folds.rules import FOLDS, PATTERNS

__all__ = ["FOLDS", "PATTERNS", "affine", "arith", "cf", "index", "linalg", "math", "memref", "scf", "tensor"]
