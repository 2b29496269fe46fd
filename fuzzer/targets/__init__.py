"""Compilers under test: their specifications, capabilities, passes and command lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzzer.errors import ZerostepError
from fuzzer.execution.limits import Limits
from fuzzer.targets.target import Target

BUILTIN = "builtin"


@dataclass(frozen=True, slots=True)
class TargetSpec:
    """The picklable description of a target."""

    name: str  # `BUILTIN`, or the name or path of a tool.
    flags: tuple[str, ...] = ()  # Passed to the tool on every run.
    limits: Limits = field(default_factory=Limits)
    revert: tuple[str, ...] = ()  # The fixes to remove from the built-in engine.
    trust_flags: bool = True  # False if `flags` come from a file, so that the paths in them do not become writable.

    def open(self) -> Target:
        """Raise ZerostepError if the tool is missing or `flags` are invalid. Each call queries the tool again."""
        if self.name == BUILTIN:
            from fuzzer.targets.builtin import BuiltinTarget

            return BuiltinTarget(self.revert, self.limits).with_flags(self.flags)
        from fuzzer.targets.external import ExternalTarget
        from fuzzer.targets.flags import get_flag_name

        if self.revert:
            raise ZerostepError(f"--revert takes a fix out of the built-in engine, and cannot apply to {self.name}")
        target = ExternalTarget(self.name, self.limits).with_flags(self.flags, trusted=self.trust_flags)
        for flag in self.flags:
            if (name := get_flag_name(flag)) and target.passes and (name in target.passes or name == "pass-pipeline"):
                raise ZerostepError(f"{flag} names passes, so it cannot be given on every run. Use --passes instead.")
        return target


def open_target(
    name: str,
    flags: Sequence[str] = (),
    limits: Limits | None = None,
    revert: Sequence[str] = (),
    *,
    trust_flags: bool = True,
) -> Target:
    """Open the `TargetSpec` with these fields."""
    return TargetSpec(name, tuple(flags), limits or Limits(), tuple(revert), trust_flags).open()
