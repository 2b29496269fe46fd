"""The programs to mutate, indexed by op name."""

import re
from functools import lru_cache

from fuzzer import dialects
from fuzzer.feedback.program_input import SMALL_PROGRAM_LENGTH, ProgramInput
from fuzzer.generators.choices import Choices
from fuzzer.ir.core import Operation
from fuzzer.ir.scanner import ParseError

MAX_PROGRAM_LENGTH = 16_000
_MAX_PROGRAMS_PER_OP = 12
_MAX_SIGNATURES = 150_000

_OP_SIGNATURE = re.compile(r'"(\w+\.[\w.]+)"\(.* : (\(.*)')
_ORDINARY_EXTENT = re.compile(r"(?<=[<x])(?:[2-9]|\d\d+)x")


class InMemoryCorpus:
    """Keeps a few programs for each op name, so that a rare op is selected as often as a common one."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._programs_by_op: dict[str, list[ProgramInput]] = {}
        self._op_names_by_dialect: dict[str, list[str]] = {}
        self._signature_hashes: set[int] = set()
        self.op_names: list[str] = []

    def add_program(self, program: ProgramInput) -> list[str]:
        """Keep a valid `program` if it has an op with a new type signature. Return the names of those ops."""
        length = len(program.text)
        if length > MAX_PROGRAM_LENGTH:
            return []
        new_op_names = self._record_signatures(program)
        for name in program.distinct_op_names:
            programs = self._programs_by_op.get(name)
            if programs is None:
                self._programs_by_op[name] = [program]
                self.op_names.append(name)
                self._op_names_by_dialect.setdefault(name.partition(".")[0], []).append(name)
            elif name in new_op_names and len(programs) < (
                _MAX_PROGRAMS_PER_OP if length <= SMALL_PROGRAM_LENGTH else 2
            ):
                programs.append(program)
            elif name in new_op_names:
                index = self._choices.draw(len(programs))
                if length <= max(SMALL_PROGRAM_LENGTH, len(programs[index].text)) and self._choices.draw_bool(0.3):
                    programs[index] = program
        return new_op_names

    def _record_signatures(self, program: ProgramInput) -> list[str]:
        if len(self._signature_hashes) > _MAX_SIGNATURES:
            self._signature_hashes.clear()
        new_op_names = []
        for signature in _OP_SIGNATURE.findall(_ORDINARY_EXTENT.sub("Nx", program.text)):
            if hash(signature) not in self._signature_hashes:
                self._signature_hashes.add(hash(signature))
                new_op_names.append(signature[0])
        return new_op_names

    def select_program(self, op_name: str) -> ProgramInput | None:
        programs = self._programs_by_op.get(op_name)
        return self._choices.pick(programs) if programs else None

    def select_donor_op(self, name: str) -> Operation | None:
        """Return an op whose name or dialect is `name`, or any op if `name` is empty."""
        op_names = [name] if "." in name else self._op_names_by_dialect.get(name) if name else self.op_names
        op_name = self._choices.pick(op_names) if op_names else ""
        program = self.select_program(op_name)
        ops = [op for op in _parse_ops(program) if op.name == op_name] if program else []
        return self._choices.pick(ops) if ops else None

    def list_programs(self) -> list[ProgramInput]:
        return list(dict.fromkeys(program for programs in self._programs_by_op.values() for program in programs))


@lru_cache(256)
def _parse_ops(program: ProgramInput) -> list[Operation]:
    try:
        return dialects.parse(program.text).walk()[1:]
    except ParseError:
        return []
