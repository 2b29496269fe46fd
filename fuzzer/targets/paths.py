"""Finds the paths in flags and pass options, and makes them usable from a run's scratch directory."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from fuzzer.case import Pass, Pipeline
from fuzzer.execution.scratch import FileAccess
from fuzzer.execution.tool import INPUT_NAME
from fuzzer.targets.flags import Flag, get_flag_name

# A symbolic link to the user's directory. An absolute path could contain spaces or commas, which end a pass option.
DIRECTORY_LINK = ".zerostep-cwd"
_STAGING_DIRECTORY = ".zerostep-output"
_REWRITTEN_PATH = re.compile(rf"{re.escape(DIRECTORY_LINK)}/|{re.escape(_STAGING_DIRECTORY)}/\d+/")

_TOKEN = re.compile(r"""(?P<quoted>"[^"]*"|'[^']*'|\{[^{}=]*\})|(?P<plain>[^\s=,:;{}()"'@]+)(?P<follower>[=({]?)""")
_SUFFIX = re.compile(r"\.[A-Za-z]\w*$")
_CODE_SUFFIX = re.compile(r"\.(so(\.\d+)*|dylib|a|bc|mlir|mlirbc|irdl|pdll?|td|py|sh|rsp)$")
_INPUT_OPTION = re.compile(r"(^|-)(load|plugins?|libs?|library|libraries|irdl|include|input|toolkit|[IlL])(-|$)")
_OUTPUT_OPTION = re.compile(
    r"^(o|filename)$|(^|-)(out|output|dump|log|save|reproducer|tree|cache|report|trace|export)(-|$)|-to$"
)
_PATH_OPTION = re.compile(r"(^|-)(paths?|files?|filename|dirs?|directory|libs?|library|libraries)$")


def is_input_option(name: str) -> bool:
    return bool(_INPUT_OPTION.search(name)) and not _OUTPUT_OPTION.search(name)


@dataclass(frozen=True, slots=True)
class UserPaths:
    """The values on the user's command line that can be paths. They are stored as typed."""

    directory: str  # The base of relative paths.
    values: frozenset[tuple[str, str]] = frozenset()  # Pairs of an option's name and a value.
    outputs: tuple[str, ...] = ()  # The values that a run can write to.
    read_only: frozenset[str] = frozenset()  # Real paths that are never written, even if they are in `outputs`.

    def with_flags(self, flags: Iterable[Flag]) -> UserPaths:
        values: list[tuple[str, str]] = []

        def collect_value(option: str, value: str) -> str:
            values.append((option, value))
            return value

        for flag in flags:
            self._map_flag(flag, collect_value)
        outputs = dict.fromkeys([*self.outputs, *(value for name, value in values if self._is_output(name, value))])
        return replace(self, values=self.values.union(values), outputs=tuple(outputs))

    def with_read_only(self, paths: Iterable[str]) -> UserPaths:
        existing_paths = filter(os.path.exists, map(self._locate_path, paths))
        return replace(self, read_only=self.read_only.union(map(os.path.realpath, existing_paths)))

    def resolve_flag(self, flag: Flag) -> Flag:
        return self._map_flag(flag, self._resolve_value)

    def resolve_pipeline(self, pipeline: Pipeline) -> Pipeline:
        if not any(pass_.options for pass_ in pipeline.passes):
            return pipeline
        return replace(pipeline, passes=tuple(map(self._resolve_pass, pipeline.passes)))

    def list_foreign_values(self, pipeline: Pipeline) -> list[tuple[str, str]]:
        """Return the options and values of `pipeline` that the user did not type."""
        flags = [(pass_.flag,) for pass_ in pipeline.passes if pass_.options]
        return sorted(UserPaths(self.directory).with_flags(flags).values - self.values)

    def get_file_access(self) -> FileAccess:
        # A plain word such as `main` can be a file or a symbol. A link of that name is correct in both cases.
        words = (value for _, value in self.values if value != INPUT_NAME and re.fullmatch(r"[\w+-]+", value))
        links = {word: path for word in words if os.path.exists(path := self._locate_path(word))}
        writable_paths, staged_outputs = [], {}
        for value in self.outputs:
            path = self._locate_path(value)
            destination = None if os.path.realpath(path) in self.read_only else path
            staged_outputs[self._get_staging_path(value)] = destination
            if destination and os.path.exists(path):
                writable_paths.append(path)
            elif destination and os.sep not in value and value != INPUT_NAME:
                staged_outputs[value] = path
        return FileAccess({**links, DIRECTORY_LINK: self.directory}, tuple(writable_paths), staged_outputs)

    def _locate_path(self, value: str) -> str:
        return os.path.join(self.directory, value)

    def _get_staging_path(self, value: str) -> str:
        return f"{_STAGING_DIRECTORY}/{self.outputs.index(value)}/{os.path.basename(value.rstrip(os.sep))}"

    def _can_create(self, value: str) -> bool:
        return os.path.isdir(os.path.dirname(self._locate_path(value.rstrip(os.sep))))

    def _is_output(self, option: str, value: str) -> bool:
        path = self._locate_path(value)
        if value in ("", "-") or is_input_option(option) or os.path.normpath(path).startswith(("/dev/std", "/dev/fd/")):
            return False
        if _OUTPUT_OPTION.search(option):
            return self._can_create(value)
        if not (os.sep in value or _SUFFIX.search(value) or _PATH_OPTION.search(option)):
            return False
        if os.path.isdir(path):  # `--root=.` does not ask for the whole project to be writable.
            return not os.path.join(os.path.realpath(self.directory), "").startswith(
                os.path.join(os.path.realpath(path), "")
            )
        if os.path.exists(path):
            return not (_CODE_SUFFIX.search(value) or os.access(path, os.X_OK))
        return self._can_create(value)

    def _resolve_value(self, option: str, value: str) -> str:
        path, typed_by_user = self._locate_path(value), (option, value) in self.values
        exists = bool(value) and os.path.exists(path)
        if typed_by_user and value in self.outputs:
            # Landlock cannot allow the creation of a single file, so a new one is moved to its path after the run.
            if not exists:
                return self._get_staging_path(value) if os.sep in value or value == INPUT_NAME else value
            protected = os.path.realpath(path) in self.read_only and _OUTPUT_OPTION.search(option)
            if os.path.isfile(path) and (option == "o" or protected):
                return self._get_staging_path(value)
        if not exists or os.path.isabs(value) or (not typed_by_user and _OUTPUT_OPTION.search(option)):
            return value
        is_path = os.sep in value or "." in value or _PATH_OPTION.search(option)
        return f"{DIRECTORY_LINK}/{value}" if is_path else value

    def _resolve_pass(self, pass_: Pass) -> Pass:
        options = ((name, self._map_values(name, value, self._resolve_value)) for name, value in pass_.options)
        return replace(pass_, options=tuple(options))

    def _map_flag(self, flag: Flag, convert: Callable[[str, str], str]) -> Flag:
        name = get_flag_name(flag[0])
        if len(flag) == 2:
            return flag[0], self._map_values(name, flag[1], convert)
        if not name:
            return (self._map_values("", flag[0], convert),)
        head, equals, value = flag[0].partition("=")
        return (head + equals + self._map_values(name, value, convert),)

    def _map_values(self, option: str, text: str, convert: Callable[[str, str], str]) -> str:
        """Apply `convert(option, value)` to each value in `text`: a value, a list, pass options or a pipeline."""
        if not text or text.isdigit():
            return text
        is_new_path = not re.search(r"""[=,{"']""", text) and _OUTPUT_OPTION.search(option) and self._can_create(text)
        if is_new_path or os.path.exists(self._locate_path(text)):
            return convert(option, text)

        def convert_token(token: re.Match[str]) -> str:
            nonlocal option
            if quoted := token["quoted"]:
                return quoted[0] + self._map_values(option, quoted[1:-1], convert) + quoted[-1]
            if token["follower"] == "=":
                option = token["plain"].lstrip("-")
            return token[0] if token["follower"] else convert(option, token[0])

        return _TOKEN.sub(convert_token, text)


def restore_paths(log: str) -> str:
    """Remove from `log` the prefixes that `UserPaths` added to the user's paths."""
    return _REWRITTEN_PATH.sub("", log)
