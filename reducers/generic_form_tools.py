"""Finds a tool to print the generic form, for when the failing command or the test script cannot."""

import shutil

from corpus.input_decoding import Source
from fuzzer.case import Program
from fuzzer.errors import ZerostepError
from fuzzer.execution.limits import Limits
from fuzzer.targets import open_target
from fuzzer.targets.profiles.opt_tool_names import iter_opt_tool_names
from fuzzer.targets.target import Target

_FLAGS = ("--allow-unregistered-dialect",)


def find_reader(tool_name: str | None, program: Program, hints: str, limits: Limits) -> Target | None:
    """Open `tool_name`, or else the first tool that parses `program`. `hints` is text that can name related tools."""
    if tool_name:
        return open_target(tool_name, _FLAGS, limits)
    for name in dict.fromkeys(filter(None, map(shutil.which, iter_opt_tool_names(hints)))):
        target = open_target(name, _FLAGS, limits)
        if target.reprint_program(program, generic=True):
            return target
    return None


def read_program(source: Source, tool_name: str | None, hints: str, limits: Limits) -> tuple[Program, Target | None]:
    """Return `source` as text, and a tool that parses it."""
    program = source.create_program()
    reader = find_reader(tool_name, program, hints, limits)
    if source.is_bytecode and not reader:
        raise ZerostepError(f"no installed tool reads the bytecode in {source.name}. Name an *-opt tool with --reader.")
    return Program(source.convert_to_text(reader)) if source.is_bytecode else program, reader
