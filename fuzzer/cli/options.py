"""Options that several commands share. Each is a decorator."""

import re
from collections.abc import Mapping
from functools import partial

import click

from fuzzer.execution.cpu_quota import count_usable_cpus
from fuzzer.execution.limits import Limits


class Quantity(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A positive number with an optional unit."""

    def __init__(self, name: str, units: Mapping[str, float], example: str) -> None:
        self.name, self._units, self._example = name, units, example

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if isinstance(value, int | float):
            return value
        match = re.fullmatch(r"(\d{1,15}\.?\d*|\.\d+) ?([a-z]*)", str(value).strip().lower())
        if not match or match[2] not in self._units or not float(match[1]):
            self.fail(f"{value!r} is not a {self.name}, such as {self._example}", param, ctx)
        return float(match[1]) * self._units[match[2]]


DURATION = Quantity(
    "duration", {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}, "90s, 5m or 8h"
)
SIZE = Quantity(
    "size",
    {prefix + suffix: 1024**power for power, prefix in enumerate("kmgt", 1) for suffix in ("", "b", "ib")},
    "512MB or 4GB",
)


target = click.option("--target", metavar="TOOL", help="The compiler: a name on PATH, a path, or 'builtin'.")
_timeout_option = partial(
    click.option, "--timeout", type=DURATION, show_default=True, help="How long a case may run before it is a hang."
)
timeout = _timeout_option(default="10s")
# For commands that run the user's own files, whose compiles can be slow and still finish.
long_timeout = _timeout_option(default="90s")
memory = click.option(
    "--memory", type=SIZE, default="4GB", show_default=True, help="How much resident memory the compiler may use."
)
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    default=count_usable_cpus,
    metavar="N",
    help="Parallel jobs.  [default: the CPU count, within the quota]",
)
revert = click.option(
    "--revert",
    multiple=True,
    metavar="FIX|all",
    callback=lambda _context, _parameter, values: tuple(name for value in values for name in value.split(",")),
    help="Remove a fix from the built-in engine.",
)


def create_limits(timeout: float, memory: float) -> Limits:
    """Return the limits for the values of --timeout and --memory."""
    return Limits(timeout, int(memory))
