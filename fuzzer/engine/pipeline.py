"""Instantiates the passes of a pipeline."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from fuzzer.case import Pipeline
from fuzzer.engine.context import Context, EnginePass
from fuzzer.engine.options import instantiate_pass
from fuzzer.errors import ZerostepError
from fuzzer.ir.core import Operation


@dataclass(frozen=True, slots=True)
class NestedPass:
    """Runs `inner` on each op at the path `anchor` below the root, as in `func.func(cse)`."""

    name: ClassVar[str] = "nested"
    anchor: tuple[str, ...]
    inner: EnginePass

    def run(self, root: Operation, context: Context) -> bool:
        ops = [root]
        for name in self.anchor:
            blocks = [block for op in ops for region in op.regions for block in region.blocks]
            ops = [op for block in blocks for op in block.ops if name in (op.name, "any")]
        return sum(self.inner.run(op, context) for op in ops) > 0


def build_passes(pipeline: Pipeline, registry: Mapping[str, type[EnginePass]]) -> list[EnginePass]:
    """Instantiate the passes of `pipeline`. Raise `ZerostepError` for an unknown pass or an invalid option."""
    if pipeline.root not in ("builtin.module", "any"):
        raise ZerostepError(f"the root of a pipeline must be 'builtin.module', not '{pipeline.root}'")
    passes: list[EnginePass] = []
    for pass_spec in pipeline.passes:
        if pass_spec.name not in registry:
            raise ZerostepError(f"the built-in engine has no pass '{pass_spec.name}'; it has {', '.join(registry)}")
        instance = instantiate_pass(registry[pass_spec.name], pass_spec)
        passes.append(NestedPass(pass_spec.anchor, instance) if pass_spec.anchor else instance)
    return passes
