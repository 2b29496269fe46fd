"""Folds for `memref`, whose shape queries and casts share the folds of `tensor`."""

from fuzzer.engine.folds.rules import folds
from fuzzer.engine.folds.tensor import fold_cast, fold_dim, fold_rank

folds("memref.dim")(fold_dim)
folds("memref.rank")(fold_rank)
folds("memref.cast")(fold_cast)
