"""Reads input files, and decodes text and bytecode to the program that a compiler would parse."""

import codecs
import io
import os
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fuzzer.case import Case, ExitKind, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.targets.target import Target

MAX_BYTES = 256 << 20
STDIN = "<stdin>"
BYTECODE_MAGIC = b"ML\xefR"

_SUFFIXES = (".mlir", ".mlirbc")
_BLOCK_BYTES = 1 << 20
# A byte-order mark, or else ASCII characters that alternate with zero bytes.
_UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|\0?(?:[\t-~]\0){4}")
_ESCAPING_ERROR_HANDLER = "mlir-escapes"


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    data: bytes

    @property
    def is_bytecode(self) -> bool:
        return self.data.startswith(BYTECODE_MAGIC)

    def decode_text(self, errors: str = _ESCAPING_ERROR_HANDLER) -> str:
        """Return the text with Unix line endings and without a byte-order mark."""
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig", errors=errors).read()

    def create_program(self) -> Program:
        """Return the decoded text, or the unchanged bytecode."""
        return Program(self.data.decode(errors="surrogateescape") if self.is_bytecode else self.decode_text())

    def convert_to_text(self, reader: Target | None) -> str:
        """Return the text. Bytecode is printed by `reader`, which must have its dialects."""
        if not self.is_bytecode:
            return self.decode_text()
        if reader and (printed := reader.reprint_program(self.create_program(), generic=False)):
            return printed.text
        raise self.create_bytecode_error(reader)

    def create_bytecode_error(self, reader: Target | None) -> ZerostepError:
        """Return the error for bytecode that `reader` cannot print as text."""
        remedy = "Print it as text with the *-opt tool that wrote it."
        if reader is None:
            return ZerostepError(f"{self.name} is bytecode, and this command requires text. {remedy}")
        from fuzzer.execution.diagnostics import get_first_error

        outcome = reader.run_case(Case(self.create_program(), Pipeline()), output=False, symbolize=False)
        if outcome.status is ExitKind.CRASHED:
            return ZerostepError(f"{self.name} is bytecode that crashes this compiler. `zerostep check` reports it.")
        reason = get_first_error(outcome.log) or "it printed no diagnostic"
        return ZerostepError(f"{self.name} is bytecode that this compiler cannot read ({reason}). {remedy}")


def read_source(file: str | Path, max_bytes: int = MAX_BYTES) -> Source:
    """Read `file`, or stdin if it is `-`. Raise ZerostepError for UTF-16 and for more than `max_bytes`."""
    is_stdin = str(file) == "-"
    name = STDIN if is_stdin else str(file)
    try:
        with open(0 if is_stdin else file, "rb", closefd=not is_stdin) as stream:
            _require_size(name, os.fstat(stream.fileno()).st_size, max_bytes)  # A pipe's size is 0.
            # One read of `max_bytes` would allocate that much, even for a short file.
            data = b"".join(islice(iter(lambda: stream.read(_BLOCK_BYTES), b""), max_bytes // _BLOCK_BYTES + 1))
    except IsADirectoryError:
        raise ZerostepError(
            f"{name} is a directory. Specify a file in it, or pass it to `triage` or `replay`."
        ) from None
    except OSError as error:
        raise ZerostepError(f"cannot read {name}: {error.strerror}") from error
    _require_size(name, len(data), max_bytes)
    if _UTF_16.match(data):
        raise ZerostepError(f"{name} is in UTF-16. Save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`.")
    return Source(name, data)


def find_programs(path: Path) -> list[Path]:
    """Return the text and bytecode files under the directory `path`, or `path` itself if it is a file."""
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if is_program_name(file.name) and file.is_file())


def is_program_name(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def _require_size(name: str, byte_count: int, max_bytes: int) -> None:
    if byte_count > max_bytes:
        raise ZerostepError(
            f"{name} is over the limit of {max_bytes >> 20} MB. Split it, or elide its large constants."
        )


def _escape_invalid_bytes(error: UnicodeError) -> tuple[str, int]:
    """Replace bytes that are not UTF-8 with escapes such as `\\E9`, so that an MLIR string keeps its value."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"\\{byte:02X}" for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_ESCAPING_ERROR_HANDLER, _escape_invalid_bytes)
