"""The registry of rules: small named functions that each add a few ops to a program."""

import importlib
import pkgutil
from bisect import insort
from collections.abc import Callable, Sequence

from fuzzer.errors import ZerostepError
from fuzzer.generators.builder import Builder, Releases, Rule

__all__ = ["RULES", "Rule", "get_rule_label", "load_builtin_rules", "rule"]

_PACKAGE = "fuzzer.generators.rules"
_TWO_WORD_DIALECTS = (
    "ml_program",
    "sparse_tensor",
)  # In other built-in modules, `_` starts a topic suffix.

_rules: list[Rule] = []
MODULE_BY_RULE_NAME: dict[str, str] = {}
RULES: Sequence[Rule] = _rules  # Sorted by name. Each registration updates it in place, so do not cache a copy.


def rule[F: Callable[..., object]](
    weight: float = 1,
    *,
    safe: bool = False,
    scalar: bool = False,
    releases: Releases = "all",
    each: str = "",
    dialect: str = "",
) -> Callable[[F], F]:
    """Register the decorated function as the rule `DIALECT.LABEL`, where `generate_LABEL` or `LABEL` is its name.

    safe: it upholds the guarantees of safe mode when `b.safe` is set. Other rules run in unconstrained mode only.
    scalar: it accesses no memory and can operate on scalars, so it may be applied in any region.
    releases: "new" or "old" if some releases lack its ops or use another syntax, so that it must be probed.
    each: op names. Each becomes a rule with an equal part of `weight`. The function also receives the op's full name.
    dialect: defaults to the last component of the module's name, without the `_topic` suffix of a built-in module.
    """

    def register_function(function: F) -> F:
        module = function.__module__
        dialect_name = dialect or _infer_dialect(module)
        prefix = f"{dialect_name}.{get_rule_label(function)}"
        builds = {f"{prefix}.{op}": _bind_op_name(function, f"{dialect_name}.{op}") for op in each.split()}
        builds = builds or {prefix: function}
        if duplicate := next((name for name in builds if name in MODULE_BY_RULE_NAME), None):
            raise ZerostepError(
                f"duplicate rule name {duplicate!r}: modules {MODULE_BY_RULE_NAME[duplicate]} and {module} "
                "both define it. Rename one of the functions."
            )
        for name, build in builds.items():
            MODULE_BY_RULE_NAME[name] = module
            new_rule = Rule(name, dialect_name, weight / len(builds), safe, scalar, releases, build)
            insort(_rules, new_rule, key=lambda item: item.name)
        return function

    return register_function


def get_rule_label(function: Callable[..., object]) -> str:
    return function.__name__.removeprefix("generate_").rstrip("_")


def _infer_dialect(module: str) -> str:
    basename = module.rpartition(".")[2]
    if not module.startswith(f"{_PACKAGE}."):
        return basename
    return next(filter(basename.startswith, _TWO_WORD_DIALECTS), basename.split("_")[0])


def _bind_op_name(function: Callable[..., object], op_name: str) -> Callable[[Builder], object]:
    return lambda b: function(b, op_name)


def load_builtin_rules() -> None:
    for module in pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__):
        importlib.import_module(f"{_PACKAGE}.{module.name}")
