"""The pass manager: runs passes, and verifies the module after each pass that changes it."""

from collections.abc import Iterable, Mapping

from fuzzer import dialects
from fuzzer.engine.constants import match_integer
from fuzzer.engine.context import Context, EnginePass, PassDeclinedError
from fuzzer.engine.fixes import Fix
from fuzzer.engine.passes import PASSES
from fuzzer.engine.pipeline import NestedPass
from fuzzer.ir.core import Module
from fuzzer.ir.verifier import VerifyError


class InvalidOutputError(Exception):
    """A pass produced IR that fails verification, which is a bug in the pass."""

    def __init__(self, pass_name: str, error: VerifyError) -> None:
        super().__init__(f"{error}\nnote: the pass '{pass_name}' produced this IR")


def run(
    module: Module,
    passes: Iterable[EnginePass],
    reverted_fixes: frozenset[Fix] = frozenset(),
    registry: Mapping[str, type[EnginePass]] = PASSES,
) -> list[str]:
    """Run `passes` in place on `module`, which must be valid. Return the names of the passes that changed it."""
    changed_by = []
    for engine_pass in passes:
        if engine_pass.run(module, Context(reverted_fixes, registry)):
            changed_by.append((engine_pass.inner if isinstance(engine_pass, NestedPass) else engine_pass).name)
            try:
                dialects.verify(module)
            except VerifyError as error:
                _check_parallel_steps(module)
                raise InvalidOutputError(changed_by[-1], error) from error
    return changed_by


def _check_parallel_steps(module: Module) -> None:
    """Reject an `scf.parallel` step that folded to zero or less: the input is at fault, although it verified."""
    for op in module.walk():
        for step in map(match_integer, op.get_segments()[2] if op.name == "scf.parallel" else ()):
            if step is not None and step <= 0:
                raise PassDeclinedError(op, f"has a step that folds to {step}, but steps must be positive")
