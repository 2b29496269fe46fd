"""How the program of a lit test flows through its RUN lines."""

import pytest

from corpus.lit_dataflow import MAX_CHAIN_LENGTH, MAX_FEATURES, trace_dataflow
from corpus.lit_directives import read_run_lines, select_branches


def trace_commands(*commands, body=""):
    return trace_dataflow("".join(f"// RUN: {command}\n" for command in commands) + body, "test.mlir")


def format_chains(dataflow):
    return [" | ".join(" ".join(invocation.argv) for invocation in chain.invocations) for chain in dataflow.chains]


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (["a %s -x -o %t", "b %t -y"], ["a -x", "a -x | b -y"]),
        (["a %s -o=%t.1", "b < %t.1 > %t.2", "c - <%t.2"], ["a", "a | b", "a | b | c"]),
        (["a %s 1> %t && b %t; c %s"], ["a", "a | b", "c"]),
        (["a %s > %t 2>&1", "b %t -o %t", "c %t"], ["a", "a | b", "a | b | c"]),
        (["a %s -o %t", "b %s -o %t", "c %t"], ["a", "b", "b | c"]),
        (["a %/s -o %/t/out.mlir", "b %{t:real}/./out.mlir"], ["a", "a | b"]),
        (["a %{s:real}", "b %{/s:real}", "c /%:s", "d %S/%{s:basename}", "e %p/%{s:stem}.mlir"], list("abcde")),
        (["a %s | tee %t | b", "c %t"], ["a | b", "a | c"]),
        (["cp %s %t", "mv %t %t.mlir", "cat %t.mlir | a"], ["a"]),
        (["mkdir %t && cd %t", "a %s -o out.mlir", "b %t/out.mlir"], ["a", "a | b"]),
        (["a %s | b | FileCheck %s", "not --crash c %s 2>&1 | grep x | count 0"], ["a | b", "c"]),
        (["a %s -x 2 > %t"], ["a -x 2"]),
        (["a %s -x=%%s -y=%(line) -z=%(line+2)"], ["a -x=%s -y=1 -z=3"]),
        (["a %s %if p %{ -x %} %else %{ -y %}"], ["a -x", "a -y"]),
        (["a %s %if p %{ -x %} %if !p %{ -y %}"], ["a -x", "a -y"]),
        (["%if p %{ a %s -o %t %} %else %{ b %s -o %t %}", "%if p %{ c %t %}"], ["a", "a | c", "b"]),
        (["a %s %if p %{ -x %} %else %{ %if q %{ -y %} %else %{ -z %} %}"], ["a -x", "a -y", "a -z"]),
    ],
)
def test_chains_follow_pipes_and_temporary_files(commands, expected):
    dataflow = trace_commands(*commands)
    assert (format_chains(dataflow), dataflow.unchecked) == (expected, ())


@pytest.mark.parametrize(
    ("commands", "expected_message"),
    [
        (["sed s/x/y/ %s | a"], "line 1: a was not run"),
        (["cp %s %t", "sed -i s/x/y/ %t", "a %t"], "line 3: a was not run"),
        (["b %s 2> %t", "a %t"], "line 2: a was not run"),
        (["b %s > %t", "b %s >> %t", "a %t"], "line 3: a was not run"),
        (["b %s -o %t | a"], "line 1: a was not run"),
        (["a %S/Inputs/other.mlir"], "line 1: a was not run"),
        (["a %%s"], "line 1: a was not run"),
        (["b %s -o %t.lib", "a %s -x=library=%t.lib"], "a flag reads %t.lib"),
        (["env MODE=1 a %s"], "line 1: MODE was not set"),
        (["a %s" + " | a" * MAX_CHAIN_LENGTH], "chained runs"),
        (["a %s" + "".join(f" %if f{n} %{{ -x %}}" for n in range(MAX_FEATURES + 1))], "%if conditions"),
    ],
)
def test_omitted_commands_are_reported(commands, expected_message):
    (message,) = trace_commands(*commands).unchecked
    assert expected_message in message


def test_split_file_parts_have_their_text_and_line():
    body = "preamble\n//--- one.mlir\nfirst\n// -----\n#--- sub/two.mlir\nsecond\n"
    dataflow = trace_commands("split-file --leading-lines %s %t", "a %t/sub/two.mlir", "cd %t; b one.mlir", body=body)
    parts = [(chain.part.name, chain.part.line, chain.part.text) for chain in dataflow.chains]
    assert parts == [("sub/two.mlir", 8, "second\n"), ("one.mlir", 5, "first\n// -----\n")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("// RUN: a\n// END.\n// RUN: b", ["a"]),
        ("// RUN: a\n// END. of nothing\n// RUN: b", ["a", "b"]),
        ("module {} // RUN: a", ["a"]),
        ("// RUN: a -x=1,\\\n// RUN:2", ["a -x=1,2"]),
        (
            "// DEFINE: %{x} = 1\n// DEFINE: %{run} = a %{x}\n// RUN: %{run}\n// REDEFINE: %{x} = 2\n// RUN: %{run}",
            ["a 1", "a 2"],
        ),
    ],
)
def test_directives_are_read_as_lit_reads_them(text, expected):
    assert [run_line.command for run_line in read_run_lines(text)] == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("p", True), ("!p", False), ("p && q", False), ("q || p", True), ("!(q || !p) && true", True), ("!!q", False)],
)
def test_conditions_are_evaluated(condition, expected):
    assert select_branches(f"%if {condition} %{{True%}} %else %{{False%}}", {"p"}) == str(expected)
