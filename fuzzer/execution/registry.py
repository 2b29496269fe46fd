"""Selects the executor for an external compiler."""

from collections.abc import Callable

from fuzzer.execution.executor import Executor
from fuzzer.execution.nested_modules import NestedModuleExecutor
from fuzzer.execution.single_case import SingleCaseExecutor
from fuzzer.execution.split_chunks import SplitChunkExecutor
from fuzzer.execution.tool import OutputEffect, Tool

type ExecutorFactory = Callable[[Tool, bool], Executor | None]
"""Takes the tool and `share_contexts`. Returns None if it does not support the tool."""

_factories: list[ExecutorFactory] = []


def register_executor(factory: ExecutorFactory) -> ExecutorFactory:
    """Give `factory` priority over the default executors, and over the factories that were registered earlier."""
    _factories.insert(0, factory)
    return factory


def open_executor(tool: Tool, share_contexts: bool) -> Executor:
    for factory in _factories:
        if executor := factory(tool, share_contexts):
            return executor
    return compose_executor(tool, share_contexts)


def compose_executor(tool: Tool, share_contexts: bool) -> Executor:
    """Combine `tool.transport` with the fastest encoding that the tool and its flags support."""
    if not tool.supports_chunks or tool.output_effects not in OutputEffect.PRINTS_DIFFERENTLY:
        return SingleCaseExecutor(tool)
    if share_contexts and tool.nested_module_passes and not tool.output_effects:
        return NestedModuleExecutor(tool)
    return SplitChunkExecutor(tool)
