"""zerostep: a differential fuzzer for MLIR compilers."""

__version__ = "0.3.0"
