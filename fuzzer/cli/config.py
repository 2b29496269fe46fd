"""`--config` and `--plugin`, which every command has. zerostep.toml supplies the defaults of the other options."""

import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from fuzzer.errors import ZerostepError

CONFIG_FILE = Path("zerostep.toml")
ARGUMENTS_KEY = "zerostep.arguments"  # In `Context.meta`: the command's unparsed arguments.

# Top-level keys are options of `fuzz`. These apply to the other commands too.
_SHARED_KEYS = frozenset({"target", "plugin", "jobs", "memory", "timeout"})
_PROGRAM_KEYS = frozenset({"target", "against", "reader", "test", "plugin"})  # Each is a name or a path.


def create_shared_options() -> list[click.Option]:
    return [
        click.Option(
            ["--plugin"],
            multiple=True,
            metavar="MODULE",
            expose_value=False,
            callback=_load_plugins,
            help="A module name or a .py file that extends zerostep.",
        ),
        click.Option(
            ["--config"],
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            metavar="FILE",
            is_eager=True,
            expose_value=False,
            callback=_apply_config,
            help=f"Defaults for the options.  [default: {CONFIG_FILE}]",
        ),
    ]


def _load_plugins(_context: click.Context, _: click.Parameter, names: Sequence[str]) -> None:
    from fuzzer.plugins import load_plugins

    # The working directory is not on the Python path of a script, but users expect its modules to be found.
    load_plugins(f"{name}.py" if Path(f"{name}.py").is_file() else name for name in names)


def _apply_config(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is None:
        # The file can name code to run, and a campaign directory may have come from anywhere.
        if not CONFIG_FILE.exists() or Path("campaign.json").exists():
            return
        path = CONFIG_FILE
    settings = _read_settings(path, context)
    if _selects_another_tool(context.meta[ARGUMENTS_KEY]):
        settings.pop("target", None)
    parameters = _get_parameters_by_key(context.command)
    context.default_map = {}
    for key, value in settings.items():
        if key not in parameters:
            import difflib

            hint = "".join(f" Did you mean `{match}`?" for match in difflib.get_close_matches(key, parameters, 1))
            raise ZerostepError(f"{path}: `zerostep {context.info_name}` has no option `{key}`.{hint}")
        parameter = parameters[key]
        try:
            default = _convert_value(key, value, parameter, path.parent)
            parameter.type_cast_value(context, default)
        except click.BadParameter as error:
            raise ZerostepError(f"{path}: invalid value for `{key}`: {error.message}") from None
        context.default_map[parameter.name] = default


def _read_settings(path: Path, context: click.Context) -> dict[str, Any]:
    """Return the top-level keys that apply to the command, overridden by the table with the command's name."""
    import tomllib

    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ZerostepError(f"{path} is not valid TOML in UTF-8: {error}") from None
    group = context.find_root().command
    assert isinstance(group, click.Group)
    tables = {name: document.pop(name) for name in list(document) if isinstance(document[name], dict)}
    if unknown := sorted(tables.keys() - group.list_commands(context)):
        raise ZerostepError(f"{path}: the table [{unknown[0]}] is not named after a zerostep command")
    if context.info_name != "fuzz":
        applicable = _SHARED_KEYS & _get_parameters_by_key(context.command).keys()
        document = {key: value for key, value in document.items() if key in applicable}
    return document | dict(tables.get(context.info_name or "", {}))


def _get_parameters_by_key(command: click.Command) -> dict[str, click.Parameter]:
    """Return the options by their long names, and the `flags` that follow `--` in `fuzz`."""
    return {
        name.removeprefix("--"): parameter
        for parameter in command.params
        for name in parameter.opts
        if name == "flags" or (name.startswith("--") and name != "--config")
    }


def _selects_another_tool(arguments: Sequence[str]) -> bool:
    """Whether the command line names a tool after `--`, or the built-in engine through `--revert`."""
    names_tool = any(first == "--" and not second.startswith("-") for first, second in pairwise(arguments))
    return names_tool or any(word.partition("=")[0] == "--revert" for word in arguments)


def _convert_value(key: str, value: object, parameter: click.Parameter, directory: Path) -> object:
    """Return `value` as the command line would spell it, with paths relative to `directory`."""
    takes_list = parameter.multiple or parameter.nargs == -1
    is_flag = isinstance(parameter, click.Option) and parameter.is_flag
    words = []
    for item in value if isinstance(value, list) and takes_list else [value]:
        if not isinstance(item, str | int | float) or isinstance(item, bool) != is_flag:
            expected = "true or false" if is_flag else "a string or a number"
            raise click.BadParameter(f"expected {expected}, not {item!r}")
        word = str(item)
        is_path = isinstance(parameter.type, click.Path) and word != "-"
        if is_path or (key in _PROGRAM_KEYS and (os.sep in word or word.endswith(".py"))):
            word = os.path.expanduser(word)
            word = word if directory == Path() else os.path.join(directory, word)
        words.append(word)
    return words if takes_list else words[0]
