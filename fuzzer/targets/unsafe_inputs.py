"""Detects the inputs that could write outside the scratch directory, for systems that have no sandbox."""

import re

from fuzzer.case import Case
from fuzzer.errors import ZerostepError
from fuzzer.execution import sandbox
from fuzzer.targets.paths import DIRECTORY_LINK, UserPaths, is_input_option
from fuzzer.targets.profiles.mlir_passes import COMMAND_RUNNING_PASS

_NO_SANDBOX = "and this system has no sandbox (Linux with Landlock), so it is refused"
_EXTERNAL_PATH = re.compile(rf"""(?:^|[\s=,:{{"'])[/~]|(?<!\.)\.\.(?:/|$)|{re.escape(DIRECTORY_LINK)}""")
_COMMAND_OPTION = re.compile(r"(^|-)(toolkit|cmd|command|opts|exec|plugin)(-|$)")
_STRING_OR_COMMENT = re.compile(r'//.*|(loc\()?"((?:[^"\\\n]++|\\.)*+)"')
_HEX_ESCAPE = re.compile(r"\\([0-9A-Fa-f]{2})")
# The constructs through which a program gives options to a pass or to another tool.
_PASS_INVOCATION = re.compile(r"\btransform\.\w|mlir_reproducer|#\w+\.target\b")
_NESTED_COMMAND = re.compile(rf"{COMMAND_RUNNING_PASS}|\btoolkit\b")
_FUNCTION_DECLARATION = re.compile(
    r'(?:llvm|func)\.func (?:\w+ )*@"?([^\s("]+)"?\(.*(?<![{\s])[ \t]*$'
    r'|"(?:llvm|func)\.func"\(\).*\bsym_name = "([^"]*)".*\(\{\s*\}\)',
    re.MULTILINE,
)
_INLINE_ASSEMBLY = re.compile(r"inline_asm|module_asm|call_intrinsic")
# Output, allocation and arithmetic functions of libc, libm, compiler-rt and MLIR's runner utilities.
_HARMLESS_FUNCTION = re.compile(
    r"(_mlir_ciface_)?print[A-Z]\w*|printf|puts|fflush|malloc|aligned_alloc|free|abort|mem(cpy|move|set|refCopy)"
    r"|(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|sqrt|cbrt|erfc?|fabs|floor|ceil|trunc|round(even)?|fma)f?"
    r"|__(trunc|extend)\w+2"
)


def _find_unsafe_option(program_text: str) -> str | None:
    """Return a string with which the program could make a pass write outside its directory or start a command."""
    return _find_unsafe_string(program_text) if _PASS_INVOCATION.search(_decode_escapes(program_text)) else None


def can_name_external_file(program_text: str, run_lines: str) -> bool:
    """Return whether compiling the program, or executing it or its `run_lines`, could write to a chosen path."""
    has_external_path = _EXTERNAL_PATH.search(re.sub(r"(?m)^\s*//+", "", run_lines).replace("/dev/null", ""))
    return bool(has_external_path or _find_unsafe_string(program_text) or _find_external_call(program_text))


def _find_unsafe_string(program_text: str) -> str | None:
    matches = _STRING_OR_COMMENT.finditer(program_text)
    strings = (_decode_escapes(match[2]) for match in matches if match[2] and not match[1])
    return next((text for text in strings if _EXTERNAL_PATH.search(text) or _NESTED_COMMAND.search(text)), None)


def _find_external_call(program_text: str) -> str | None:
    """Return the name of an external function, or of an assembly op, through which native code could write."""
    text = _decode_escapes(program_text)
    if assembly := _INLINE_ASSEMBLY.search(text):
        return assembly[0]
    names = (match[1] or match[2] for match in _FUNCTION_DECLARATION.finditer(text))
    return next((name for name in names if not _HARMLESS_FUNCTION.fullmatch(name)), None)


def get_refusal_reason(case: Case, user_paths: UserPaths) -> str | None:
    """Return why `case` cannot be compiled safely. With a sandbox, every case can."""
    if sandbox.is_available():
        return None
    for option, value in user_paths.list_foreign_values(user_paths.resolve_pipeline(case.pipeline)):
        is_typed = (option, value.removeprefix(f"{DIRECTORY_LINK}/")) in user_paths.values
        can_write = _EXTERNAL_PATH.search(value) and not is_input_option(option)
        if not is_typed and (can_write or _COMMAND_OPTION.search(option)):
            return f"the pass option {option!r} can write a file or run a command, {_NO_SANDBOX}. Give it after `--`."
    if text := _find_unsafe_option(case.program.text):
        return f"the program can write a file or run a command through {text[:200]!r}, {_NO_SANDBOX}"
    return None


def require_safe_native_code(program_text: str) -> None:
    """Raise ZerostepError if there is no sandbox and native execution of the program could write files."""
    if not sandbox.is_available() and (name := _find_external_call(program_text)):
        raise ZerostepError(f"native execution of the program uses {name[:200]!r}, {_NO_SANDBOX}")


def _decode_escapes(text: str) -> str:
    return _HEX_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
