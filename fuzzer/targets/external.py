"""A compiler that is a separate program. Any that takes a file works; one with mlir-opt's driver supports more."""

import copy
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from itertools import chain
from operator import or_
from pathlib import Path

from fuzzer.case import DEFAULT_ROOT, Case, ExitKind, Outcome, Pass, PassInfo, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.execution import registry
from fuzzer.execution.classification import STATISTICS_FLAGS, CrashEvidence, classify_run
from fuzzer.execution.diagnostics import decode_log, get_error_line
from fuzzer.execution.executor import Executor
from fuzzer.execution.limits import Limits
from fuzzer.execution.nested_modules import UNVERIFIED_INPUT_FLAG
from fuzzer.execution.single_case import SingleCaseExecutor
from fuzzer.execution.split_chunks import REQUIRED_FLAGS, SplitChunkExecutor
from fuzzer.execution.tool import GENERIC_FLAG, OutputEffect, Tool, ToolCache
from fuzzer.targets.action_trace import PROFILE_FLAG, parse_action_trace
from fuzzer.targets.anchors import Anchor, probe_anchors
from fuzzer.targets.executable import STARTUP_SECONDS, Executable
from fuzzer.targets.flags import Flag, get_flag_name, get_output_effect, group_flags, is_plugin_flag
from fuzzer.targets.help_parser import parse_pass_list
from fuzzer.targets.logs import parse_log
from fuzzer.targets.pass_plugins import probe_plugin_passes
from fuzzer.targets.paths import UserPaths, restore_paths
from fuzzer.targets.profiles.mlir_passes import DUMP_PASS, STRIP_LOCATIONS_PASS, select_fuzzable_passes
from fuzzer.targets.response_files import expand_response_files
from fuzzer.targets.target import ActionTrace, Target
from fuzzer.targets.unsafe_inputs import get_refusal_reason

_DUMPED_PIPELINE = re.compile(r"^Pass Manager with \d+ passes:\n(.*\)$|(?s:.*?)^\))", re.M)


def classify_log(log: str) -> CrashEvidence | None:
    crash = parse_log(log)
    if crash.out_of_memory:
        return CrashEvidence.OUT_OF_MEMORY
    if crash.sanitizer:
        return CrashEvidence.SANITIZER_REPORT
    if crash.frames:
        return CrashEvidence.STACK_TRACE
    return CrashEvidence.MESSAGE if crash else None


class ExternalTarget(Target):
    """Its caches are plain containers, so it can be pickled and shared between threads."""

    in_process = False
    dialects = None

    def __init__(self, tool: str, limits: Limits) -> None:
        self.tool, self.limits = tool, limits  # `tool` and `flags` are as the user typed them.
        self.flags: tuple[str, ...] = ()
        self._executable = Executable(tool, limits)
        self._trusts_flags = True
        self._declared_paths = UserPaths(os.getcwd()).with_read_only([self._executable.path])
        self._anchors: dict[str, Anchor] = {}
        self._cache = ToolCache()

    @property
    def version(self) -> str:
        return self._executable.version

    @cached_property
    def passes(self) -> Mapping[str, PassInfo]:
        """The tool's passes, and those of the plugins that `flags` load."""
        listing, plugin_flags = self._executable.help, list(filter(is_plugin_flag, self._grouped_flags))
        if not (plugin_flags and listing.passes):
            return listing.passes
        tool, argv = self._describe_tool(), [self._executable.direct_path, *self._resolve_flags(plugin_flags)]
        result = tool.run_text(argv + ["--list-passes"] * ("list-passes" in listing.flags), "", STARTUP_SECONDS)
        log = restore_paths(decode_log(result.stderr))
        if result.exit_code or "Failed to load" in log:  # mlir-opt continues without the plugin.
            names = " ".join(chain.from_iterable(plugin_flags))
            raise ZerostepError(f"{self.tool} cannot load {names}: {get_error_line(log)}")
        passes = {**parse_pass_list(result.stdout.decode(errors="replace")), **listing.passes}
        if tool.supports_chunks:
            values = (flag[1] if len(flag) == 2 else flag[0].partition("=")[2] for flag in plugin_flags)
            plugin_paths = [Path(self._paths.directory, value) for value in values]
            passes |= probe_plugin_passes(plugin_paths, passes, self._run_verbatim)
        return passes

    @property
    def fuzzable_passes(self) -> Sequence[PassInfo]:
        return [info for info in select_fuzzable_passes(self.passes.values()) if self.anchor_pass(Pass(info.name))]

    def query_version(self) -> str:
        return self._executable.query_version()

    def has_flag(self, name: str) -> bool:
        return name in self._executable.help.flags or name in self._executable.hidden_help.flags

    def with_flags(self, flags: Sequence[str], *, trusted: bool = True) -> ExternalTarget:
        other = self._copy_settings()
        other.flags, other._trusts_flags = tuple(flags), trusted
        return other

    def with_writable_paths(self, words: Sequence[str], *, read_only: Sequence[str] = ()) -> ExternalTarget:
        flags = self._group_words(words)
        named_flags = [flag for flag in flags if get_flag_name(flag[0])]
        positionals = [flag[0] for flag in flags if flag not in named_flags and flag[0] not in self.flags]
        other = self._copy_settings()
        other._declared_paths = self._declared_paths.with_flags(named_flags).with_read_only([*positionals, *read_only])
        return other

    def anchor_pass(self, pass_: Pass) -> Pass | None:
        if pass_.name not in self.passes:
            return None
        if pass_.name not in self._anchors:
            self._probe_anchors(self.passes)  # Callers request every pass, and one run can probe them all.
        anchor = self._anchors[pass_.name].effective
        return None if anchor is None else replace(pass_, anchor=pass_.anchor or anchor)

    def build_command(self, pipeline: Pipeline) -> list[str]:
        return [self.tool, *self._threading_flags, *self.flags, *self._build_pipeline_flags(pipeline)]

    def open_executor(self, *, share_contexts: bool = False) -> Executor:
        return registry.open_executor(self._describe_tool(), share_contexts)

    def run_case(
        self, case: Case, *, output: bool = True, symbolize: bool = True, timeout: float | None = None
    ) -> Outcome:
        executor = SingleCaseExecutor(self._describe_tool())  # A finding must reproduce in a plain process.
        return executor.run_case(case, output=output, symbolize=symbolize, timeout=timeout)

    def trace_case(self, case: Case, *, timeout: float | None = None) -> ActionTrace:
        if PROFILE_FLAG not in self._executable.help.flags or get_refusal_reason(case, self._paths):
            return ActionTrace()
        argv = [*self._build_argv(case.pipeline), f"--{PROFILE_FLAG}=-"]
        result = self._describe_tool().run_text(argv, case.program.text, timeout)
        return parse_action_trace(result.stdout, timeout or self.limits.timeout)

    def expand_pipeline(self, pipeline: Pipeline) -> Pipeline | None:
        if get_refusal_reason(Case(Program(""), pipeline), self._paths):
            return None
        result = self._describe_tool().run_text([*self._build_argv(pipeline), "--dump-pass-pipeline"], "")
        dump = _DUMPED_PIPELINE.search(restore_paths(result.stderr.decode(errors="replace")))
        if not dump:
            return None
        try:
            expanded = Pipeline.parse(dump[1])
        except ZerostepError:  # Some passes print options that do not parse.
            return None
        # The dump contains unregistered passes and empty options, which the tool would reject.
        registered = (pass_ for pass_ in expanded.passes if pass_.name in self.passes)
        passes = (replace(pass_, options=tuple(pair for pair in pass_.options if pair[1])) for pass_ in registered)
        return replace(expanded, passes=tuple(passes))

    def reprint_program(self, program: Program, *, generic: bool) -> Program | None:
        if not self.passes:
            return None
        tool, argv = self._describe_tool(), self._build_argv(Pipeline()) + [GENERIC_FLAG] * generic
        outcome = classify_run(tool.run_text(argv, program.text), classify_log, expects_ir=True, keep_output=True)
        if outcome.status is ExitKind.CRASHED and generic and UNVERIFIED_INPUT_FLAG in self._executable.help.flags:
            argv += [f"--{UNVERIFIED_INPUT_FLAG}", "--verify-each=false"]
            outcome = classify_run(tool.run_text(argv, program.text), classify_log, expects_ir=True, keep_output=True)
        return outcome.output

    def _describe_tool(self) -> Tool:
        listing = self._executable.help
        return Tool(
            name=self.tool,
            launcher_path=self._executable.path,
            limits=self.limits,
            startup_timeout=self._executable.get_startup_timeout(),
            is_opt=bool(listing.passes),
            supports_chunks=self._supports_chunks,
            nested_module_passes=(STRIP_LOCATIONS_PASS, DUMP_PASS) if UNVERIFIED_INPUT_FLAG in listing.flags else None,
            output_effects=reduce(or_, self._output_flags.values(), OutputEffect.NONE),
            build_argv=self._build_argv,
            resolve_cases=self._resolve_cases,
            get_file_access=self._paths.get_file_access,
            get_refusal_reason=partial(get_refusal_reason, user_paths=self._paths),
            classify_log=classify_log,
            restore_log=self._executable.restore_log,
            cache=self._cache,
        )

    def _copy_settings(self) -> ExternalTarget:
        """Return a copy that shares the tool's caches, without the values that are derived from flags."""
        other = copy.copy(self)
        for name, attribute in vars(ExternalTarget).items():
            if isinstance(attribute, cached_property):
                vars(other).pop(name, None)
        return other

    def _group_words(self, words: Sequence[str]) -> list[Flag]:
        if words and self._executable.help.passes:  # Another kind of tool can give `@` another meaning.
            words = list(expand_response_files(words, self._declared_paths.directory))
        return group_flags(words, self._executable.has_separate_value)

    @cached_property
    def _grouped_flags(self) -> list[Flag]:
        return self._group_words(self.flags)

    @cached_property
    def _output_flags(self) -> dict[Flag, OutputEffect]:
        flags = self._grouped_flags if self._executable.help.passes else []
        return {flag: effect for flag in flags if (effect := get_output_effect(flag))}

    @cached_property
    def _paths(self) -> UserPaths:
        return self._declared_paths.with_flags(self._grouped_flags) if self._trusts_flags else self._declared_paths

    @cached_property
    def _threading_flags(self) -> list[str]:
        # With threads, the order of two failures, and therefore the stack trace, is nondeterministic.
        is_disabled = "mlir-disable-threading" in map(get_flag_name, self.flags)
        return ["--mlir-disable-threading"] if self._executable.help.passes and not is_disabled else []

    @cached_property
    def _supports_chunks(self) -> bool:
        listing = self._executable.help
        splits_input = any(get_flag_name(flag[0]) == "split-input-file" for flag in self._grouped_flags)
        return bool(listing.passes) and not splits_input and all(flag in listing.flags for flag in REQUIRED_FLAGS)

    def _resolve_flags(self, flags: Iterable[Flag]) -> list[str]:
        return list(chain.from_iterable(map(self._paths.resolve_flag, flags)))

    def _resolve_cases(self, cases: Sequence[Case]) -> list[Case]:
        self._probe_anchors([pass_.name for case in cases for pass_ in case.pipeline.passes if not pass_.anchor])
        return [Case(case.program, self._paths.resolve_pipeline(self._nest_passes(case.pipeline))) for case in cases]

    def _build_argv(self, pipeline: Pipeline, output_flags: bool = False) -> list[str]:
        """Return the command that is executed. It has the user's output flags only if `output_flags` is true."""
        flags = self._resolve_flags(
            flag for flag in self._grouped_flags if output_flags or flag not in self._output_flags
        )
        pipeline_flags = self._build_pipeline_flags(self._paths.resolve_pipeline(pipeline))
        return [self._executable.direct_path, *self._threading_flags, *flags, *pipeline_flags]

    def _build_pipeline_flags(self, pipeline: Pipeline) -> list[str]:
        # mlir-opt creates the flags of passes before it loads plugins, so a plugin's pass has no flag.
        passes, listed = pipeline.passes, self._executable.help.passes
        uses_plugin = any(pass_.name in self.passes and pass_.name not in listed for pass_ in passes)
        if uses_plugin or any(pass_.anchor for pass_ in passes):
            self._probe_anchors([pass_.name for pass_ in passes])
        is_flat = all(pass_.anchor in ((), self._get_implicit_anchor(pass_)) for pass_ in passes)
        if is_flat and pipeline.root == DEFAULT_ROOT and not uses_plugin:
            return [pass_.flag for pass_ in passes]
        return [f"--pass-pipeline={self._nest_passes(pipeline)}"]

    def _nest_passes(self, pipeline: Pipeline) -> Pipeline:
        """Nest each pass without an anchor under the op to which it is restricted, as its flag would."""
        passes = pipeline.passes
        if pipeline.root != DEFAULT_ROOT or all(
            pass_.anchor or not self._get_implicit_anchor(pass_) for pass_ in passes
        ):
            return pipeline
        return Pipeline(
            tuple(replace(pass_, anchor=pass_.anchor or self._get_implicit_anchor(pass_)) for pass_ in passes)
        )

    def _get_implicit_anchor(self, pass_: Pass) -> tuple[str, ...]:
        return self._anchors[pass_.name].implicit if pass_.name in self._anchors else ()

    def _probe_anchors(self, names: Iterable[str]) -> None:
        if unknown := [name for name in dict.fromkeys(names) if name not in self._anchors and name in self.passes]:
            self._anchors |= probe_anchors(unknown, self._run_verbatim)

    def _run_verbatim(self, cases: list[Case]) -> list[Outcome]:
        """Run `cases` without adding implicit anchors to their pipelines."""
        tool, argv = self._describe_tool(), [*self._build_argv(Pipeline()), *STATISTICS_FLAGS]
        if tool.supports_chunks:
            return SplitChunkExecutor(tool).run_verbatim(cases)
        results = (tool.run_text([*argv, f"--pass-pipeline={case.pipeline}"], case.program.text) for case in cases)
        return [classify_run(result, classify_log, expects_ir=False) for result in results]
