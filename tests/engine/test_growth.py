"""Cost must be linear in program size. It is measured in executed Python lines, independent of machine speed."""

import sys

import pytest

from fuzzer import dialects
from fuzzer.case import Pipeline
from fuzzer.engine import driver, pipeline
from fuzzer.engine.passes import PASSES
from fuzzer.semantics.interpreter import Interpreter


def repeat_text(count, text, separator="\n"):
    return separator.join(text.replace("#", str(i)) for i in range(count))


def wrap_in_main(body, top_level_ops=""):
    return f"""{top_level_ops}
    func.func @main() {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %m = memref.alloca() : memref<4xindex>
      {body}
      return
    }}"""


def build_shift_register(n):
    types, iter_args = repeat_text(n + 1, "index", ", "), repeat_text(n + 1, "%a# = %zero", ", ")
    return wrap_in_main(f"""
      %r:{n + 1} = scf.for %i = %zero to %one step %one iter_args({iter_args}) -> ({types}) {{
        {repeat_text(n, "%b# = arith.addi %a#, %zero : index")}
        scf.yield %one, {repeat_text(n, "%b#", ", ")} : {types}
      }}""")


def build_invariant_nest(n):
    return wrap_in_main(repeat_text(n, "affine.for %i# = 0 to 1 { %x# = arith.addi %one, %one : index") + "}" * n)


def build_store_nest(n):
    loop = "affine.for %i# = 0 to 1 { affine.store %one, %m[%i#] : memref<4xindex>"
    return wrap_in_main(repeat_text(n, loop) + "}" * n)


def build_global_loads(n):
    type = f"memref<{n}xi32>"
    global_ops = [f"memref.global constant @g{i} : {type} = dense<{[*range(i, i + n)]}>" for i in range(20)]
    loads = [f"%g{i} = memref.get_global @g{i % 20} : {type} %e{i} = affine.load %g{i}[0] : {type}" for i in range(n)]
    return wrap_in_main("\n".join(loads), "\n".join(global_ops))


def build_sibling_modules(n):
    return repeat_text(n, "module @m# { func.func private @f#() { return } }")


def build_state_machine(n):
    return wrap_in_main(f"""
      %start = arith.constant 0 : i32
      %step = arith.constant 1 : i32
      cf.br ^head(%start : i32)
    ^head(%state: i32):
      %next = arith.addi %state, %step : i32
      cf.switch %state : i32, [default: ^end, {repeat_text(n, "#: ^case#", ", ")}]
      {repeat_text(n, "^case#: cf.br ^head(%next : i32)")}
    ^end:""")


def count_executed_lines(job, text):
    module, line_count = dialects.parse(text), 0

    def count_event(frame, event, argument):
        nonlocal line_count
        line_count += 1
        return count_event

    previous = sys.gettrace()
    sys.settrace(count_event)
    try:
        if job == "run":
            Interpreter(module).call("main")
        else:
            driver.run(module, pipeline.build_passes(Pipeline.parse(f"builtin.module({job})"), PASSES))
    finally:
        sys.settrace(previous)
    return line_count


@pytest.mark.parametrize(
    ("job", "build_program"),
    [
        ("sccp", build_shift_register),
        ("loop-invariant-code-motion", build_invariant_nest),
        ("affine-scalrep", build_store_nest),
        ("canonicalize", build_global_loads),
        ("builtin.module(symbol-dce)", build_sibling_modules),
        ("run", build_state_machine),
    ],
)
def test_executed_lines_grow_linearly_with_program_size(job, build_program):
    assert count_executed_lines(job, build_program(300)) < 4.5 * count_executed_lines(job, build_program(100))
