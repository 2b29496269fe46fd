"""Hypothesis strategies for programs and pipelines. See docs/generators.md."""

from collections.abc import Callable, Iterable

from hypothesis import strategies as st

from fuzzer.case import PassInfo, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.generators.choices import Choices
from fuzzer.generators.pipelines import generate_pipeline
from fuzzer.generators.programs import Rules, generate_program

# Draw bytes in blocks: a Hypothesis draw costs far more than a generator's, and is biased towards small integers.
_BLOCK = st.binary(min_size=32, max_size=32)


def from_choices[T](function: Callable[[Choices], T]) -> st.SearchStrategy[T]:
    """Return a strategy for any generator `function`. It shrinks towards the result for all-zero choices."""

    @st.composite
    def generate_example(draw: st.DrawFn) -> T:
        buffer = bytearray()

        def draw_below(n: int) -> int:
            size = ((n - 1).bit_length() + 7) // 8
            if len(buffer) < size:
                buffer.extend(draw(_BLOCK))
            value = int.from_bytes(buffer[:size], "little")
            del buffer[:size]
            return value % n

        return function(Choices(draw_below))

    return generate_example()


def programs(*, safe: bool = False, rules: Rules | None = None, size: int = 30) -> st.SearchStrategy[Program]:
    """Valid programs of up to about `size` ops. Each has `.text`, in the generic form, and `.module`.

    safe: free of undefined behavior, for comparing results. Otherwise with edge cases, for finding crashes.
    rules: a subset of `fuzzer.generators.programs.RULES`, or a mapping from them to weights.
    """
    return from_choices(
        lambda choices: Program(
            generate_program(choices, safe=safe, rules=rules, size=choices.draw_int(1, max(size, 1)))
        )
    )


def pipelines(passes: Iterable[PassInfo | str], *, safe: bool = False, most: int = 4) -> st.SearchStrategy[Pipeline]:
    """Pipelines of one to `most` of the passes. `str(pipeline)` is a value for `--pass-pipeline`.

    passes: names, or a target's `PassInfo`s, whose options get edge values, or small positive values if `safe`.
    """
    infos = [PassInfo(item) if isinstance(item, str) else item for item in passes]
    if isinstance(passes, str) or not infos:
        raise ZerostepError(f"`passes` must be a non-empty list of passes, such as ['cse'], not {passes!r}")
    return from_choices(lambda choices: generate_pipeline(choices, infos, safe=safe, limit=most))
