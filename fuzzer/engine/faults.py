"""The engine's crashes, reported in the log formats of a C++ compiler built with UBSan and assertions."""

import zlib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

_SOURCE_ROOT = Path(__file__).parents[2]
_MAX_FRAMES = 256


class CheckedOperationError(Exception):
    """A checked operation had no defined result."""


class AssertionFailure(Exception):
    """An internal invariant of the engine is violated."""


def require(condition: bool, message: str) -> None:
    """Assert `condition`, even under `python -O`."""
    if not condition:
        raise AssertionFailure(message)


@dataclass(frozen=True, slots=True)
class _TracebackFrame:
    function: str
    file: str
    line: int
    column: int

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def format_line(self, index: int) -> str:
        address = zlib.crc32(self.location.encode())  # A deterministic fake address, which log parsers require.
        return f"    #{index} {address:#014x} in {self.function} {self.file}:{self.line}\n"


def format_crash_log(error: BaseException) -> str:
    """Return the crash log for `error`."""
    frames = _extract_frames(error)
    top, stack = frames[0], "".join(frame.format_line(index) for index, frame in enumerate(frames))
    if isinstance(error, CheckedOperationError):
        summary = f"SUMMARY: UndefinedBehaviorSanitizer: undefined-behavior {top.location}"
        return f"{top.location}: runtime error: {error}\n{stack}\n{summary}\n"
    if isinstance(error, AssertionFailure | AssertionError):
        return f"zerostep: {top.file}:{top.line}: {top.function}: Assertion `{error}' failed.\n{stack}"
    return f"terminate called after throwing an instance of '{type(error).__name__}'\n  what():  {error}\n{stack}"


def _extract_frames(error: BaseException) -> list[_TracebackFrame]:
    """Return the frames of `error`, innermost first, without the check functions, which C++ would inline."""
    frames = []
    traceback = error.__traceback__
    while traceback:
        code = traceback.tb_frame.f_code
        if traceback.tb_frame.f_globals.get("__name__") not in (__name__, "fuzzer.engine.checked"):
            path = Path(code.co_filename)
            file = path.relative_to(_SOURCE_ROOT) if path.is_relative_to(_SOURCE_ROOT) else path
            column = next(islice(code.co_positions(), traceback.tb_lasti // 2, None))[2] or 0
            function = code.co_qualname.replace(".<locals>", "").replace("<", "").replace(">", "").replace(".", "::")
            frames.append(_TracebackFrame(function, file.as_posix(), traceback.tb_lineno, column + 1))
        traceback = traceback.tb_next
    return frames[::-1][:_MAX_FRAMES]
