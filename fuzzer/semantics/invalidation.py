"""Invalidates the caches that depend on op semantics or custom types, which a plug-in can register at any time."""

from collections.abc import Callable

_callbacks: list[Callable[[], object]] = []
_registration_count = 0


def call_on_registration(clear_cache: Callable[[], object]) -> None:
    _callbacks.append(clear_cache)


def get_registration_count() -> int:
    """For a short-lived cache, which is stale if the count has changed since it was filled."""
    return _registration_count


def invalidate_caches() -> None:
    global _registration_count
    _registration_count += 1
    for clear_cache in _callbacks:
        clear_cache()
