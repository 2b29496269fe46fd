"""Decides which commands of a file's RUN lines can be run, and records why the others cannot."""

from dataclasses import dataclass, field

from corpus import lit
from corpus.lit_dataflow import Chain, Part, trace_dataflow
from corpus.steps import Step, StepResolver, require_passes
from fuzzer.errors import ZerostepError


@dataclass(frozen=True, slots=True)
class Run:
    """`steps` run in sequence on `part`. `merged` runs the passes of the first `merged_count` as one pipeline."""

    part: Part
    merged: Step
    steps: tuple[Step, ...] = ()
    merged_count: int = 1


@dataclass(slots=True)
class RunPlan:
    runs: list[Run] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # One message for each command or flag that `runs` omits.


def plan_run_lines(text: str, base_name: str, resolver: StepResolver) -> RunPlan:
    """Raise the error of the first RUN line if none can be run. `base_name` is the file's name without directories."""
    dataflow = trace_dataflow(text, base_name)
    plan = RunPlan(unchecked=list(dataflow.unchecked))
    first_tools = [lit.Command.from_argv(chain.invocations[0].argv).tool for chain in dataflow.chains]
    # If no *-opt tool reads the file, the compiler under test is the first tool that does.
    compiler = "" if any(map(lit.is_opt, first_tools)) else next(iter(first_tools), "")
    errors = [error for chain in dataflow.chains if (error := _add_chain(plan, chain, compiler, resolver))]
    if errors and not plan.runs:
        raise errors[0]
    if plan.unchecked and not plan.runs and not resolver.target_name:
        raise ZerostepError(f"no RUN line of {resolver.file_name} can be run: {plan.unchecked[0]}")
    plan.runs = plan.runs or [Run(Part(text), resolver.resolve_default())]
    return plan


def _add_chain(plan: RunPlan, chain: Chain, compiler: str, resolver: StepResolver) -> ZerostepError | None:
    """Add the longest runnable prefix of `chain` to `plan`, and return the error that ended the prefix, if any."""
    commands = [lit.Command.from_argv(invocation.argv) for invocation in chain.invocations]
    steps: list[Step] = []
    error = None
    for index, (invocation, command) in enumerate(zip(chain.invocations, commands, strict=True)):
        prefix = f"line {invocation.line_number}: "
        if len(steps) < index or not (lit.is_opt(command.tool) or (command.tool == compiler and not index)):
            plan.unchecked.append(f"{prefix}{command.tool} was not run")
            continue
        try:
            step = resolver.resolve_run_commands([command])
            require_passes(step, step.settings.pipeline)
        except ZerostepError as caught:
            error = caught
            plan.unchecked.append(f"{prefix}{command.tool} was not run: {error}")
            continue
        if steps and "--emit-bytecode" in steps[-1].flags:
            plan.unchecked.append(f"{prefix}{command.tool} was given text instead of bytecode")
        if step.omitted_words:
            words = " ".join(step.omitted_words)
            plan.unchecked.append(f"{prefix}not taken from the RUN line: {words}. To use it, give it after `--`.")
        steps.append(step)
    if steps:
        merged_count = [*(_can_merge(steps[0], step) for step in steps[1:]), False].index(False) + 1
        merged = resolver.resolve_run_commands(commands[:merged_count])
        plan.runs.append(Run(chain.part, merged, tuple(steps), merged_count))
    return error


def _can_merge(first: Step, later: Step) -> bool:
    return (
        later.tool == first.tool
        and later.settings.pipeline.root == first.settings.pipeline.root
        and later.settings.revert == first.settings.revert
        and not later.settings.run_reproducer
    )
