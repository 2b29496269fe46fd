"""Rules for ops whose syntax differs between old and new releases."""

from collections.abc import Callable
from functools import partial, update_wrapper

from fuzzer.generators.registry import get_rule_label, rule


def versioned_rule[F: Callable[..., object]](weight: float, *, each: str = "") -> Callable[[F], F]:
    """Register a `new_` and an `old_` rule from one function, whose last parameter, `old`, selects the syntax."""

    def register_variants(build: F) -> F:
        for releases in ("new", "old"):
            variant = update_wrapper(partial(build, old=releases == "old"), build)
            variant.__name__ = f"{releases}_{get_rule_label(build)}"
            rule(weight, releases=releases, each=each)(variant)
        return build

    return register_variants
