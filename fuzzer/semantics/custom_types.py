"""The registry of dialect types whose values the interpreter represents as built-in scalars."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from fuzzer.errors import ZerostepError
from fuzzer.ir.types import FloatType, IntegerType, ShapedType, Type
from fuzzer.semantics.invalidation import call_on_registration, invalidate_caches


@dataclass(frozen=True, slots=True)
class Representation:
    """Values of a custom type are held, compared and printed as values of `storage`, to which a pass may lower it."""

    storage: IntegerType | FloatType
    normalize: Callable[[Any], Any] = lambda value: value  # Maps any `storage` value to a valid function argument.
    constructor: str = "builtin.unrealized_conversion_cast"  # The op that converts from `storage` in a reproducer.


_factories: dict[str, Callable[[Type], Representation | None]] = {}


def register_type(name: str, represent: Callable[[Type], Representation | None]) -> None:
    """Register the types `!NAME` and `!NAME<...>`. `represent` returns None for a type that it does not support."""
    if not re.fullmatch(r"\w+\.[\w.$]+", name):
        raise ZerostepError(f"invalid type name {name!r}: omit the '!' and the parameters, as in 'mod_arith.int'")
    if name in _factories:
        raise ZerostepError(f"the type !{name} is already registered. Remove the second call of register_type.")
    _factories[name] = represent
    invalidate_caches()


@lru_cache(1024)
def get_representation(type: Type) -> Representation | None:
    """Return None for a built-in, unregistered or unsupported type."""
    represent = _factories.get(type[1:].partition("<")[0]) if type.startswith("!") else None
    representation = represent(type) if represent else None
    if representation is not None and not isinstance(getattr(representation, "storage", None), IntegerType | FloatType):
        raise ZerostepError(
            f"the function registered for {type} returned {representation!r}. "
            "It must return None, or a Representation whose storage is an IntegerType or a FloatType."
        )
    return representation


call_on_registration(get_representation.cache_clear)


def get_storage_type(type: Type) -> Type:
    """Return `type` with a custom scalar or element type replaced by its storage type."""
    if isinstance(type, ShapedType):
        element = get_storage_type(type.element)
        return type if element == type.element else type.with_element(element)
    return representation.storage if (representation := get_representation(type)) else type
