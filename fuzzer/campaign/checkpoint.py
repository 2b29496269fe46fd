"""Checkpoints: the state of the search as compressed JSON, so that the next run continues from it."""

import gzip
import json
import zlib
from compression import zstd
from typing import Literal

import msgspec

from fuzzer.feedback.protocol import Feature
from fuzzer.feedback.registry import CombinedFeedback
from fuzzer.generators.choices import Choices
from fuzzer.scheduling.state import Cost, Count, FailureCosts, LoopState, PassOptions, SearchState, StoredPass

_GZIP_MAGIC = b"\x1f\x8b"  # Format 1, which release 0.2.0 wrote.


class _Checkpoint(msgspec.Struct):
    format: Literal[2]
    state: SearchState


class _Format1Pass(msgspec.Struct):
    cost: Cost
    finds: Cost
    leads: list[tuple[Count, PassOptions, str, str]]  # The program index, options, target op name and feature name.


class _Format1Loop(msgspec.Struct):
    programs: list[str]
    passes: dict[str, _Format1Pass]
    hazards: FailureCosts


def encode_checkpoint(state: SearchState) -> bytes:
    return zstd.compress(msgspec.json.encode(_Checkpoint(2, state)))


def decode_checkpoint(data: bytes | None) -> SearchState:
    if data is None:
        return SearchState()
    if not data.startswith(_GZIP_MAGIC):
        return msgspec.json.decode(zstd.decompress(data), type=_Checkpoint).state
    stored = msgspec.convert(json.loads(gzip.decompress(data)), dict[str, _Format1Loop] | list[bytes])
    if isinstance(stored, list):
        return SearchState(atheris_inputs=stored)
    return SearchState({mode: _migrate_loop(loop) for mode, loop in stored.items()})


def find_checkpoint_error(data: bytes) -> str:
    """Return why `data` is not a checkpoint, or "" if it is one."""
    try:
        for loop in decode_checkpoint(data).loops.values():
            CombinedFeedback(Choices.from_seed(0), ub_free=False).load_states(loop.feedback)
    except (OSError, EOFError, zlib.error, zstd.ZstdError, ValueError, RecursionError) as error:
        return str(error)
    return ""


def _migrate_loop(loop: _Format1Loop) -> LoopState:
    passes = {
        name: StoredPass(
            stored.cost,
            stored.finds,
            [(index, options, _migrate_feature(feature, op_name)) for index, options, op_name, feature in stored.leads],
        )
        for name, stored in loop.passes.items()
    }
    return LoopState(loop.programs, passes, loop.hazards)


def _migrate_feature(name: str, target_op_name: str) -> Feature:
    """Format 1 has no weights, and marks a removed op with `-` and an added one with `+`."""
    return Feature(name, 1, target_op_name, name.startswith("-"), name[1:] if name.startswith("+") else "")
