"""The unguided strategy, with choices from Atheris, which uses the coverage of the built-in engine."""

import os
import random
import sys
from collections.abc import Callable
from pathlib import Path

import atheris

from fuzzer.generators.choices import Choices
from fuzzer.scheduling.fuzzing_strategies import UnguidedStrategy
from fuzzer.scheduling.state import SearchState

_MAX_INPUT_LENGTH = 2048
_MAX_STORED_INPUTS = 5000
_INITIAL_INPUT_COUNT = 200


def instrument_engine() -> None:
    """This has no effect on modules that are already imported."""
    with atheris.instrument_imports(include=["fuzzer.engine"], enable_loader_override=False):
        import fuzzer.engine.passes  # noqa: F401


def run_forever(
    strategy: UnguidedStrategy, seed: str, state: SearchState, input_directory: Path, after_case: Callable[[], None]
) -> None:
    rng = random.Random(seed)
    # A short input is soon exhausted and gives a trivial program, so the initial inputs are long.
    initial_inputs = [rng.randbytes(_MAX_INPUT_LENGTH // 2) for _ in range(_INITIAL_INPUT_COUNT)]
    for index, data in enumerate(state.atheris_inputs + initial_inputs):
        (input_directory / str(index)).write_bytes(data)

    def run_input(data: bytes) -> None:
        strategy.run_case(*strategy.generate_case(Choices.from_bytes(data)))
        after_case()

    flags = [f"-max_len={_MAX_INPUT_LENGTH}", "-len_control=0", "-timeout=0", "-rss_limit_mb=0", "-reload=0"]
    atheris.Setup([sys.argv[0], str(input_directory), f"-seed={rng.randrange(1, 2**31)}", *flags], run_input)
    atheris.Fuzz()


def save_state(input_directory: Path) -> SearchState:
    newest_paths = sorted(input_directory.iterdir(), key=os.path.getmtime)[-_MAX_STORED_INPUTS:]
    return SearchState(atheris_inputs=[path.read_bytes() for path in newest_paths])
