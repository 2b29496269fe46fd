"""The `{-# ... #-}` section, as entries that can be dropped or truncated without parsing the others again."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby, starmap

_NAME = r'[\w$.-]++|"[^"]*+"'
_ITEM = re.compile(rf'({_NAME})\s*:\s*(?:\{{|("(?:[^"\\]++|\\.)*+"|[\w$.-]++))|\}}')
_BLOB_USE = re.compile(rf"dense_resource<({_NAME})>")
_BLOB_HEADER_LENGTH = len('"0x') + 8  # A blob starts with its alignment.


@dataclass(frozen=True, slots=True)
class ResourceEntry:
    section: str
    group: str
    name: str
    value: str

    @property
    def is_blob(self) -> bool:
        return (self.section, self.group) == ("dialect_resources", "builtin")


@dataclass(frozen=True, slots=True)
class Resources:
    entries: tuple[ResourceEntry, ...] = ()

    @staticmethod
    def parse(text: str) -> Resources:
        entries: list[ResourceEntry] = []
        path: list[str] = []
        for item in _ITEM.finditer(text):
            if item[1] is None:
                del path[-1:]
            elif item.start(2) < 0:
                path.append(item[1])
            elif len(path) == 2:
                entries.append(ResourceEntry(path[0], path[1], item[1], item[2]))
        return Resources(tuple(entries))

    def filter_referenced(self, text: str) -> Resources:
        """Return these resources without the blobs that `text` does not reference."""
        referenced = set(_BLOB_USE.findall(text))
        return Resources(tuple(entry for entry in self.entries if not entry.is_blob or entry.name in referenced))

    def truncate_blob(self, use: str, size: int) -> Resources:
        """Keep only the first `size` bytes of the blob that the attribute `use` references."""
        referenced, end = _BLOB_USE.findall(use), _BLOB_HEADER_LENGTH + 2 * size
        entries = (
            replace(entry, value=entry.value[:end] + '"')
            if entry.name in referenced and end < len(entry.value)
            else entry
            for entry in self.entries
        )
        return Resources(tuple(entries))

    def __str__(self) -> str:
        sections = starmap(_format_section, groupby(self.entries, lambda entry: entry.section))
        return "{-#\n" + ",\n".join(sections) + "\n#-}\n" if self.entries else ""


def _format_section(name: str, entries: Iterable[ResourceEntry]) -> str:
    return _format_dictionary(name, 2, starmap(_format_group, groupby(entries, lambda entry: entry.group)))


def _format_group(name: str, entries: Iterable[ResourceEntry]) -> str:
    return _format_dictionary(name, 4, (f"      {entry.name}: {entry.value}" for entry in entries))


def _format_dictionary(name: str, indent: int, items: Iterable[str]) -> str:
    return "".join((" " * indent, name, ": {\n", ",\n".join(items), "\n", " " * indent, "}"))
