"""Opens the targets on which a campaign's findings are replayed. A stored command is as untrusted as a RUN line."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from corpus import lit
from corpus.finding import Finding
from corpus.store import Store
from fuzzer.campaign.compiler_identity import find_foreign_findings, get_stored_tool
from fuzzer.campaign.health import require_healthy, retry_until_timeout
from fuzzer.campaign.replay import ReplayOptions, replay_findings
from fuzzer.campaign.reproduction import ReplayResult
from fuzzer.case import Pipeline
from fuzzer.errors import ZerostepError
from fuzzer.targets import BUILTIN, TargetSpec
from fuzzer.targets.flags import get_flag_name
from fuzzer.targets.target import Target

# An option that selects a program or its directory, with a value that is not a number or a Boolean.
_PROGRAM_OPTION = re.compile(
    r"\b(toolkit|tool|cmd|command|exec|linker)(-(path|dir|file))?=(?!(\d*|true|false)($|[\s}]))"
)
_OPTION_VALUE = re.compile(r"""[^\s=,{}"']+""")


@dataclass(frozen=True, slots=True)
class ReplayGroup:
    """The findings that run on one target."""

    tool: str
    target: Target
    own_findings: list[Finding]
    foreign_findings: list[Finding]  # They belong to another compiler, so their results are not recorded.


def open_groups(
    store: Store, findings: Iterable[Finding], overrides: TargetSpec, options: ReplayOptions
) -> list[ReplayGroup]:
    """`overrides` has the user's settings. If its name or its flags are empty, the stored ones are used."""
    findings_by_spec: dict[TargetSpec, list[Finding]] = {}
    for finding in findings:
        spec = replace(overrides, name=overrides.name or get_stored_tool(finding))
        if not overrides.name and spec.name != BUILTIN and not lit.OPT_NAME.fullmatch(spec.name):
            raise ZerostepError(
                f"{store.path} names {spec.name!r}, which is not a plain *-opt name. Add --target TOOL."
            )
        if not overrides.flags and overrides.name != BUILTIN:
            flags, revert = _read_stored_flags(finding)
            spec = replace(spec, flags=flags, revert=spec.revert if overrides.name else revert, trust_flags=False)
        findings_by_spec.setdefault(spec, []).append(finding)
    return [_open_group(store, spec, group, options) for spec, group in findings_by_spec.items()]


def replay_groups(
    store: Store, groups: list[ReplayGroup], options: ReplayOptions
) -> Iterator[tuple[Finding, ReplayResult]]:
    try:
        for group in groups:
            yield from replay_findings(store, group.own_findings, group.target, options)
            yield from replay_findings(
                store, group.foreign_findings, group.target, replace(options, record=False, update=False)
            )
    finally:
        if store.has_open_run and (seconds := options.outages.total_seconds):
            store.record_outage(seconds, options.outages.reason)


def _read_stored_flags(finding: Finding) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the flags other than passes, and the reverted fixes, of the command of `finding`."""
    command, pipeline = lit.Command.from_argv(finding.command or ()), Pipeline.parse(finding.pipeline)
    try:
        stored = lit.read_pipe([command], {pass_.name for pass_ in pipeline.passes})
        _require_no_program(stored.others, pipeline)
    except ZerostepError as error:
        raise ZerostepError(f"{finding.id}: {error}. If you trust it, give the tool's flags after `--`.") from None
    return tuple(word for word in stored.others if word != "--mlir-disable-threading"), stored.revert


def _require_no_program(words: tuple[str, ...], pipeline: Pipeline) -> None:
    """Raise ZerostepError if `words` or a pass option can name a response file, a script or another program."""
    assignments = [pass_.option_text for pass_ in pipeline.passes]
    for previous, word in pairwise(("", *words)):
        if word.startswith("@"):
            raise ZerostepError(f"the stored command names the response file {word!r}, so it is refused")
        if not get_flag_name(word) and ("=" in previous or not get_flag_name(previous)):
            raise ZerostepError(f"the stored command has the positional argument {word!r}, so it is refused")
        assignments.append(word if get_flag_name(word) else f"{previous}={word}")
    for text in assignments:
        values = _OPTION_VALUE.findall(text.partition("=")[2])
        if _PROGRAM_OPTION.search(text) or any(os.path.isfile(path) and os.access(path, os.X_OK) for path in values):
            raise ZerostepError(f"{text!r} in the stored command can name a program to run, so it is refused")


def _open_group(store: Store, spec: TargetSpec, findings: list[Finding], options: ReplayOptions) -> ReplayGroup:
    """Raise ZerostepError, before any record changes, if the tool does not work with the flags of `spec`."""
    has_passes = any(Pipeline.parse(finding.pipeline).passes for finding in findings)

    def open_healthy_target() -> Target:
        target = spec.open()
        if has_passes and not target.passes:
            raise ZerostepError(f"{spec.name} --help lists no passes, so it cannot run the stored pipelines")
        require_healthy(target)
        return target

    replace(spec, flags=()).open()  # A tool that does not exist needs no retry.
    target = retry_until_timeout(open_healthy_target, options.outage_timeout, lambda _: None, options.outages.clock)
    foreign = find_foreign_findings(store, findings, target)
    foreign_ids = {finding.id for finding in foreign}
    return ReplayGroup(spec.name, target, [finding for finding in findings if finding.id not in foreign_ids], foreign)
