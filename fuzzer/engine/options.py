"""Pass options: declared as dataclass fields, and parsed from mlir-opt's option syntax."""

import dataclasses
import re
from functools import cache
from typing import Any, cast

from fuzzer.case import OptionInfo, Pass, PassInfo
from fuzzer.engine.checked import Int64, is_int64
from fuzzer.engine.context import EnginePass
from fuzzer.errors import ZerostepError

_BOOLEANS = {"": True, "1": True, "true": True, "0": False, "false": False}


def option[T](default: T, description: str, *, type: str = "", values: tuple[str, ...] = ()) -> T:
    """Declare a pass option. `type` is mlir-opt's type name for an integer or for list items, such as "uint"."""
    return dataclasses.field(default=default, metadata={"description": description, "type": type, "values": values})


@cache
def _collect_options(pass_class: type[EnginePass]) -> dict[str, tuple[dataclasses.Field[Any], OptionInfo]]:
    options = {}
    for field in dataclasses.fields(cast(Any, pass_class)):
        name, values = field.name.replace("_", "-"), field.metadata.get("values", ())
        default_type = {bool: "bool", Int64: "long"}.get(type(field.default), "enum" if values else "string")
        description = field.metadata.get("description", "")
        options[name] = field, OptionInfo(name, field.metadata.get("type") or default_type, description, values)
    return options


def describe_pass(pass_class: type[EnginePass]) -> PassInfo:
    summary = (pass_class.__doc__ or "").partition("\n")[0]
    return PassInfo(pass_class.name, summary, tuple(info for _, info in _collect_options(pass_class).values()))


def instantiate_pass(pass_class: type[EnginePass], pass_spec: Pass) -> EnginePass:
    options = _collect_options(pass_class)
    values: dict[str, object] = {}
    for name, text in pass_spec.options:
        if name not in options:
            hint = f"its options are {', '.join(options)}" if options else "it has no options"
            raise ZerostepError(f"the pass '{pass_class.name}' has no option '{name}'; {hint}")
        field, info = options[name]
        text = text[1:-1] if text[:1] + text[-1:] in ("{}", '""', "''") else text
        if isinstance(field.default, tuple):
            values[field.name] = tuple(_parse_value(item.strip(), info, pass_class) for item in text.split(",") if item)
        else:
            values[field.name] = _parse_value(text, info, pass_class)
    return pass_class(**values)


def _parse_value(text: str, info: OptionInfo, pass_class: type[EnginePass]) -> object:
    if info.type == "bool":
        if text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        expected = "true or false"
    elif info.type in ("long", "ulong", "uint"):
        if re.fullmatch(r"-?\d{1,19}" if info.type == "long" else r"\d{1,19}", text) and is_int64(int(text)):
            return Int64(int(text))
        expected = "a 64-bit integer" if info.type == "long" else "a nonnegative 64-bit integer"
    elif text in info.values or not info.values:
        return text
    else:
        expected = f"one of {', '.join(info.values)}"
    raise ZerostepError(f"the option '{info.name}' of '{pass_class.name}' must be {expected}, not {text!r}")
