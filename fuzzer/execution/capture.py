"""Stores one output stream of a process in bounded memory."""

import tempfile
from contextlib import suppress
from typing import IO

HEAD_BYTES = 12 << 20  # Truncated output starts with this many contiguous bytes.
_TAIL_BYTES = 2 << 20


class StreamCapture:
    """Keeps the head and the tail in memory, and up to `max_spilled_bytes` between them in a temporary file."""

    def __init__(self, max_spilled_bytes: int) -> None:
        self.buffer = bytearray()
        self.truncated = False
        self._remaining_bytes = max_spilled_bytes
        self._spill_file: IO[bytes] | None = None

    def append_data(self, data: bytes) -> None:
        self.buffer += data
        if len(self.buffer) <= HEAD_BYTES + 2 * _TAIL_BYTES:
            return
        self._remaining_bytes -= len(self.buffer) - HEAD_BYTES - _TAIL_BYTES
        if self.truncated or self._remaining_bytes < 0 or not self._spill_middle():
            self.truncated = True
            self.close()
        del self.buffer[HEAD_BYTES:-_TAIL_BYTES]

    def read_output(self, *, include_spilled: bool) -> bytes:
        """Return the output. Without `include_spilled`, its middle is dropped if it did not fit in memory."""
        if self._spill_file and include_spilled:
            self._spill_file.seek(0)
            return b"".join([self.buffer[:HEAD_BYTES], self._spill_file.read(), self.buffer[HEAD_BYTES:]])
        self.truncated |= self._spill_file is not None
        return bytes(self.buffer)

    def close(self) -> None:
        if self._spill_file:
            with suppress(OSError):
                self._spill_file.close()
            self._spill_file = None

    def _spill_middle(self) -> bool:
        """Return False if the write fails, for example on a full disk."""
        try:
            self._spill_file = self._spill_file or tempfile.TemporaryFile()  # noqa: SIM115
            self._spill_file.write(self.buffer[HEAD_BYTES:-_TAIL_BYTES])
            self._spill_file.flush()
        except OSError:
            return False
        return True
