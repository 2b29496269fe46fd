"""Probes which generator rules a target accepts. Syntax changes between releases, and tools differ in dialects."""

import os
from collections.abc import Callable, Sequence
from itertools import product

from fuzzer.campaign.health import describe_outcome, require_healthy
from fuzzer.case import Case, ExitKind, Outcome, Pipeline, Program
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import RULES, generate_rule_sample
from fuzzer.generators.registry import MODULE_BY_RULE_NAME, Rule
from fuzzer.targets.target import Target


def probe_accepted_rules(target: Target, log_message: Callable[[str], None] = lambda _: None) -> tuple[Rule, ...]:
    """Return the rules whose programs `target` verifies, and log why each other rule of a plug-in is dropped.

    A rule for all releases needs one accepted program. Any other rule, or one whose first program failed, needs four.
    """
    dialects = target.dialects
    rules = [rule for rule in RULES if dialects is None or (rule.dialect in dialects and rule.releases != "old")]
    diagnostics: dict[Rule, str] = {}
    stable = [rule for rule in rules if rule.releases == "all"]
    accepted = set(_filter_rules(target, stable, [0], diagnostics, share_contexts=True))
    absent_dialects = {rule.dialect for rule in stable} - {rule.dialect for rule in accepted}
    retried = [rule for rule in rules if rule not in accepted and rule.dialect not in absent_dialects]
    retried = _filter_rules(target, retried, [1], diagnostics, share_contexts=False)
    accepted.update(_filter_rules(target, retried, [2, 3, 4], diagnostics, share_contexts=True))
    for rule in RULES:
        if rule not in accepted and _is_plugin_rule(rule):
            diagnostic = diagnostics.get(rule, f"the compiler does not support the dialect {rule.dialect!r}")
            log_message(f"Dropped the plug-in rule {rule.name}: {diagnostic}")
    return tuple(rule for rule in rules if rule in accepted)


def _filter_rules(
    target: Target, rules: Sequence[Rule], seeds: Sequence[int], diagnostics: dict[Rule, str], *, share_contexts: bool
) -> list[Rule]:
    """Return the rules whose program for each seed `target` verifies. Add the others to `diagnostics`."""
    samples, cases, failed = [], [], {}
    for rule, seed in product(rules, seeds):
        try:
            cases.append(
                Case(Program(generate_rule_sample(Choices.from_seed(f"{rule.name} {seed}"), rule)), Pipeline())
            )
            samples.append(rule)
        except Exception as error:
            if not _is_plugin_rule(rule) or os.environ.get("ZEROSTEP_TRACEBACK"):
                raise
            failed[rule] = f"it raised {error!r}"
    with target.open_executor(share_contexts=share_contexts) as executor:
        outcomes = list(executor.run_cases(cases))
    # A failure without a parser or verifier diagnostic may be an outage, so it counts only if it recurs.
    if indices := [index for index, outcome in enumerate(outcomes) if _is_unexplained_failure(outcome)]:
        require_healthy(target)
        for index, outcome in zip(indices, target.run_cases([cases[index] for index in indices]), strict=True):
            outcomes[index] = outcome
    failed |= {
        rule: describe_outcome(outcome)
        for rule, outcome in zip(samples, outcomes, strict=True)
        if outcome.status is not ExitKind.OUTPUT
    }
    diagnostics.update(failed)
    return [rule for rule in rules if rule not in failed]


def _is_plugin_rule(rule: Rule) -> bool:
    return not MODULE_BY_RULE_NAME[rule.name].startswith("fuzzer.")


def _is_unexplained_failure(outcome: Outcome) -> bool:
    return outcome.status is not ExitKind.OUTPUT and not (
        outcome.status is ExitKind.REJECTED and ": error: " in outcome.log
    )
