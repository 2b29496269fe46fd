"""Parses the output of `--profile-actions-to`, which names passes and patterns even in a stripped tool."""

import re
from collections import Counter

from fuzzer.targets.target import ActionTrace

PROFILE_FLAG = "profile-actions-to"
_EVENT = re.compile(
    r'\{"name": "([\w-]+)", "cat": "PERF", "ph": "([BE])".*?"ts": (\d+)(?:.*?pattern: ([^"\n]*))?', re.M
)
_MAX_EVENTS = 2000


def parse_action_trace(profile: bytes, timeout: float) -> ActionTrace:
    """`timeout` is that of the run that printed `profile`."""
    events = _EVENT.findall(profile[-_MAX_EVENTS * 200 :].decode(errors="replace"))
    if not events:
        return ActionTrace()
    open_actions: list[tuple[str, str]] = []
    for action, phase, _, pattern in events:
        if phase == "B":
            open_actions.append((action, pattern))
        elif open_actions:
            open_actions.pop()
    is_looping = len(events) >= _MAX_EVENTS // 4 and int(events[-1][2]) >= timeout * 1e6 / 4
    attempts = Counter(pattern for *_, pattern in events[-_MAX_EVENTS:] if pattern and is_looping)
    max_count = max(attempts.values(), default=0)
    action, pattern = open_actions[-1] if open_actions else ("", "")
    return ActionTrace(
        active_pattern=pattern,
        repeating_patterns=tuple(sorted(name for name, count in attempts.items() if 3 * count > 2 * max_count)),
        folding=action == "GreedyPatternRewriteIteration",
        between_passes=events[-1][:2] == ("pass-execution", "E"),
    )
