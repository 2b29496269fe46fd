"""Selects the frames of a stack trace that identify a bug."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from fuzzer.targets.logs import StackFrame
from fuzzer.targets.profiles import mlir_frames

SIGNATURE_FRAME_COUNT = 2  # The function that crashed may have two callers, only one of which misuses it.

_SYSTEM_MODULE = re.compile(
    r"lib(c|m|dl|pthread|stdc\+\+|c\+\+(abi)?|gcc_s|[almt]san|ubsan|clang_rt\S*|system_\w+|dyld)[.-]|ld-linux|dyld|linux-vdso"
)
_SYSTEM_FILE = re.compile(
    r"(^|/)(sysdeps|nptl|csu|libsanitizer|compiler-rt|libstdc\+\+-v3)/|^\./(\w+/\.\.?|stdlib|assert|malloc|libio|intl)/"
)
_SYSTEM_NAME = re.compile(r"__\w+|(raise|abort|gsignal|pthread_kill|_start|start|main|clone3?|start_thread)$")
_ALLOCATOR = re.compile(
    r"(__libc_|_int_|__GI___libc_)?(malloc|c?free|realloc|calloc|malloc_consolidate|unlink_chunk)\b"
)
_OPERATOR = re.compile(r"\boperator ?(\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)")
_LAMBDA = re.compile(r"( const)?( &&?)?::(\$_\d+|'lambda\d*'|\{lambda).*")
_MIN_OVERFLOW_DEPTH = 200
_MIN_RECURSION_COUNT = 4
_PAGE_SIZE = 4096


@dataclass(frozen=True)
class Stack:
    """The compiler's own frames, with short names, innermost first and without repetitions."""

    frames: tuple[StackFrame, ...]
    significant_frames: tuple[StackFrame, ...]  # Those that are not shared code, down to the pass, pattern or hook.
    shared_callee: str  # The shared function that the first significant frame called.
    recursive_frames: tuple[StackFrame, ...]  # Empty unless the stack overflowed.
    is_in_allocator: bool

    @property
    def has_entry_point(self) -> bool:
        return bool(self.significant_frames and mlir_frames.ENTRY_POINT.match(self.significant_frames[-1].name))

    @property
    def is_unsymbolized(self) -> bool:
        return not any(frame.name for frame in self.frames)

    @property
    def crash_function(self) -> str:
        """The name of the first significant frame, or an empty string."""
        return self.significant_frames[0].name if self.significant_frames else ""

    @property
    def is_in_unnamed_callee(self) -> bool:
        """Whether the crash is in an unnamed function that a named one called."""
        return len(self.significant_frames) > 1 and not self.crash_function and bool(self.significant_frames[1].name)

    @property
    def signature_names(self) -> list[str]:
        names = list(dict.fromkeys(frame.name for frame in self.significant_frames if frame.name))
        return names[: SIGNATURE_FRAME_COUNT - self.is_in_unnamed_callee]

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """Equal for two logs of one crash in one build, with or without symbols."""
        return get_page_offsets(self.frames)

    @cached_property
    def significant_offset_count(self) -> int:
        """The length of the prefix of `offsets` that identifies the crash."""
        significant = self.significant_frames[:SIGNATURE_FRAME_COUNT]
        return len(get_page_offsets(self.frames[: self.frames.index(significant[-1]) + 1])) if significant else 0

    @property
    def is_in_pass(self) -> bool:
        return any(mlir_frames.PASS_MANAGER.match(frame.name) for frame in self.frames)

    @property
    def is_in_pattern(self) -> bool:
        return any(mlir_frames.PATTERN_APPLICATOR.match(frame.name) for frame in self.frames)

    @property
    def is_in_verifier_or_printer(self) -> bool:
        """False while printing a constant, which is immutable and so cannot have been corrupted by a pass."""
        names = [frame.name for frame in self.frames]
        if names[:1] == [mlir_frames.PRINTER_ENTRY_POINT]:  # It read no IR: its caller passed a null op.
            del names[0]
        is_printing_constant = any(map(mlir_frames.CONSTANT_PRINTER.match, names))
        return any(map(mlir_frames.VERIFIER_OR_PRINTER.match, names)) and not is_printing_constant


def analyze_stack(logged_frames: tuple[StackFrame, ...]) -> Stack:
    below_handler = _skip_signal_handler([replace(frame, name=shorten_name(frame.name)) for frame in logged_frames])
    own = [frame for frame in below_handler if not _is_system(frame)]
    if _is_corrupt(below_handler, own):
        own = []  # On other runs, LLVM's signal handler crashes before it prints any frame of such a stack.
    frames = tuple(dict.fromkeys(own))
    counts = Counter(own if len(logged_frames) >= _MIN_OVERFLOW_DEPTH else ())
    recursive_frames = tuple(frame for frame, count in counts.items() if count >= _MIN_RECURSION_COUNT)
    system_frames = below_handler[: below_handler.index(own[0])] if own else below_handler
    is_in_allocator = any(_ALLOCATOR.match(frame.name) for frame in system_frames)
    return Stack(frames, *_select_significant_frames(frames), recursive_frames, is_in_allocator)


@lru_cache(maxsize=4096)
def shorten_name(name: str) -> str:
    """Remove the return type, templates and parameters. A lambda or its trampoline becomes its enclosing function."""
    name = _OPERATOR.sub("operator", name.replace("(anonymous namespace)::", "").replace("{anonymous}::", ""))
    name = re.sub(r"\[abi:\w+\]| \[(clone|with) .*|\.(cold|part|isra|constprop|llvm)\b[.\w]*", "", name)
    levels, arguments = [""], []
    for token in re.split(r"([<>()])", name):
        if token in ("<", "("):
            levels.append("")
        elif token in (">", ")") and len(levels) > 1:
            arguments += levels.pop().split(",")
        else:
            levels[-1] += token
    outer = _extract_qualified_name(levels[0])
    if outer.endswith(("::callback_fn", "::_M_invoke", "::CallImpl")):
        enclosing = (_extract_qualified_name(argument) for argument in arguments if _LAMBDA.search(argument))
        return next((name for name in enclosing if name and not mlir_frames.SHARED_FUNCTION.match(name)), outer)
    return outer


def get_page_offsets(frames: tuple[StackFrame, ...]) -> tuple[int, ...]:
    """Inlined frames share an address, which is counted once."""
    addresses = dict.fromkeys(frame.address for frame in frames if frame.address is not None)
    return tuple(address % _PAGE_SIZE for address in addresses)


def is_shared(frame: StackFrame) -> bool:
    if frame.name:
        return bool(mlir_frames.SHARED_FUNCTION.match(frame.name))
    return frame.module.startswith(mlir_frames.LLVM_LIBRARY)


def format_frame(frame: StackFrame) -> str:
    """An unnamed frame is identified by its page offset, which address randomization preserves."""
    return frame.name or f"{frame.module}+{(frame.address or 0) % _PAGE_SIZE:03x}"


def _extract_qualified_name(declaration: str) -> str:
    words = re.sub(r"operator .*", "operator", _LAMBDA.sub("", declaration)).split()
    return next((word.lstrip("*&") for word in reversed(words) if word not in ("const", "&", "&&")), "")


def _is_corrupt(below_handler: list[StackFrame], own: list[StackFrame]) -> bool:
    """Whether unwinding ended at an invalid return address before it reached a named frame of the crash site."""
    if not own or own[-1].name:
        return False
    if len(own) == 1:
        return True
    if own[-1] != below_handler[-1]:
        return False
    # LLVM 19 without a symbolizer attributes an unmapped address to the module of the preceding frame.
    if len(own) == 2 and not own[0].name:
        return True
    is_unmapped = own[-1].module in ("", "(error)") and any(frame.module for frame in own[:-1])
    return is_unmapped and not any(frame.name for frame in _select_significant_frames(tuple(own))[0])


def _select_significant_frames(frames: tuple[StackFrame, ...]) -> tuple[tuple[StackFrame, ...], str]:
    """Return `Stack.significant_frames` and `Stack.shared_callee`."""
    selected: list[StackFrame] = []
    shared_callee = ""
    for frame in frames:
        if mlir_frames.DRIVER_FUNCTION.match(frame.name):
            break
        if selected and shared_callee and mlir_frames.TYPE_CONVERSION.match(frame.name):
            return (*selected, frame), shared_callee
        if mlir_frames.SHARED_LEAF_FUNCTION.match(frame.name) and not any(callee.name for callee in selected):
            selected = []
        if is_shared(frame):
            shared_callee = shared_callee if selected else frame.name or shared_callee
            continue
        selected.append(frame)
        if mlir_frames.ENTRY_POINT.match(frame.name):
            break
    return tuple(selected), shared_callee


def _is_system(frame: StackFrame) -> bool:
    return bool(_SYSTEM_MODULE.match(frame.module) or _SYSTEM_FILE.search(frame.file) or _SYSTEM_NAME.match(frame.name))


def _skip_signal_handler(frames: list[StackFrame]) -> list[StackFrame]:
    top = frames[:8]
    if indices := [index for index, frame in enumerate(top) if mlir_frames.SIGNAL_HANDLER.match(frame.name)]:
        start = indices[-1] + 1
        # The handler itself is a static function, which the kernel's trampoline follows.
        is_unnamed = start + 1 < len(frames) and not frames[start].name and _is_system(frames[start + 1])
        return frames[start + is_unnamed :]
    if len(top) > 3 and not any(frame.name or _is_system(frame) for frame in top[:3]):
        return next((frames[index:] for index, frame in enumerate(top[:5]) if _is_system(frame)), frames)
    return frames
