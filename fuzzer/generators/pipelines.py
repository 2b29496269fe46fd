"""Pass pipelines, with edge values in their options."""

import re
from collections.abc import Sequence
from functools import lru_cache

from fuzzer.case import OptionInfo, Pass, PassInfo, Pipeline
from fuzzer.dialects import DIALECTS
from fuzzer.errors import ZerostepError
from fuzzer.generators.choices import Choices

# Words in a string option's name or description that refer to files, commands or hosts outside the compiler.
_EXTERNAL_RESOURCE = re.compile(
    r"\b(path|file|filename|dir|director(y|ie)|folder|prefix|output|dump|cmd|command|opts|exec|executable|script"
    r"|plugin|toolkit|tool|lib|librar(y|ie)|link|l|url|host|socket|pipeline)s?\b",
    re.IGNORECASE,
)
_INTEGER_TYPE = re.compile(r"u?(int|long|short)\d*|unsigned|size_t|u?i\d+")
_FLOAT_TYPES = ("number", "float", "double")
_LIST_HINT = re.compile(r"\b(sizes|factors|list|dims|dimensions|shape|order|indices|widths|bitwidths|multiples|n-d)\b")
_QUOTED_VALUE = re.compile(r"""["'`]([\w.-]{1,30})["'`]|\b([if]\d{1,2}|bf16)\b""")
_ALTERNATIVES = re.compile(r"(?:[:(\[]|one of|are)\s*((?:[\w.-]+(?:\s*[|/]\s*|,\s*(?:or |and )?| or ))+[\w.-]+)")

_SMALL = (2, 1, 3, 4, 2, 8)
_WIDTHS = (32, 64, 8, 16)
_EXTREME = (0, 0, 0, 0, 1, 7, 128, 2**31 - 1)
_EXTREME_SIGNED = (*_EXTREME, -1, -1, -2, -(2**31))
_EXTREME_WIDE = (2**32, 2**63 - 1)
_TYPE_NAMES = ("f32", "f16", "bf16", "f64", "f8E4M3FN", "i8")


@lru_cache(4096)
def _get_variable_options(info: PassInfo) -> tuple[OptionInfo, ...]:
    return tuple(option for option in info.options if _can_vary(option))


def _can_vary(option: OptionInfo) -> bool:
    if option.type in ("bool", "enum", *_FLOAT_TYPES) or _INTEGER_TYPE.fullmatch(option.type):
        return not (option.type == "bool" and re.search(r"\b(dump|files?|stdin)\b", option.name))
    text = f"{option.name.replace('_', ' ')} {option.description}"
    return not _EXTERNAL_RESOURCE.search(text) and bool(_extract_string_values(option))


@lru_cache(4096)
def _extract_string_values(option: OptionInfo) -> tuple[str, ...]:
    """Return the candidate values of a string option, extracted from its name and description."""
    values = [quoted or bare for quoted, bare in _QUOTED_VALUE.findall(option.description)]
    for alternatives in _ALTERNATIVES.findall(option.description):
        values += [word for word in re.findall(r"[\w.-]*\w", alternatives) if word not in ("or", "and")]
    if option.name.endswith(("-type", "-types")):
        values += _TYPE_NAMES
    if "dialect" in option.name:
        values += DIALECTS
    return tuple(dict.fromkeys(values))


def _draw_integer(choices: Choices, option: OptionInfo, safe: bool) -> int:
    if safe or choices.draw(2) == 0:
        return choices.pick(_WIDTHS if "width" in option.name else _SMALL)
    extreme = _EXTREME if option.type.startswith(("u", "size")) else _EXTREME_SIGNED
    return choices.pick(extreme + _EXTREME_WIDE if "long" in option.type else extreme)


def _draw_value(choices: Choices, option: OptionInfo, safe: bool) -> str:
    if option.values:
        return choices.pick(option.values)
    if option.type == "bool":
        return choices.pick(("true", "true", "false"))
    if option.type in _FLOAT_TYPES:
        return choices.pick(("0.5", "1", "2") if safe else ("0.5", "1", "0", "-1", "1e30"))
    if not _INTEGER_TYPE.fullmatch(option.type):
        return choices.pick(_extract_string_values(option))
    # The help text does not say which options are lists.
    is_list = _LIST_HINT.search(f"{option.name} {option.description.lower()}")
    count = choices.draw_int(1, 3) if is_list else 1
    return ",".join([str(_draw_integer(choices, option, safe)) for _ in range(count)])


def generate_pass(choices: Choices, info: PassInfo, *, safe: bool = False) -> Pass:
    """Most options keep their defaults. In safe mode, numbers are small and positive."""
    options = _get_variable_options(info)
    if not options or choices.draw(2) == 0:
        return Pass(info.name)
    probability = max(1.5 / len(options), 0.2)
    chosen = [option for option in options if choices.draw_bool(probability)]
    return Pass(info.name, tuple((option.name, _draw_value(choices, option, safe)) for option in chosen))


def generate_pipeline(choices: Choices, passes: Sequence[PassInfo], *, safe: bool = False, limit: int = 4) -> Pipeline:
    """Draw 1 to `limit` of `passes`. The caller filters out unsuitable passes, unless the user named them."""
    if not passes:
        raise ZerostepError("cannot generate a pipeline: `passes` is empty. Specify at least one pass.")
    chosen = [choices.pick(passes) for _ in range(choices.draw_int(1, limit))]
    return Pipeline(tuple(generate_pass(choices, info, safe=safe) for info in chosen))
