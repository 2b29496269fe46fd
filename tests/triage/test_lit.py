import pytest

from corpus import lit
from corpus.lit_directives import MAX_RUN_LENGTH, MAX_RUN_LINES
from fuzzer.errors import ZerostepError

PASSES = {"cse", "canonicalize", "inline", "snapshot-op-locations", "transform-preload-library"}


def parse_settings(text):
    return [lit.read_pipe(stages, PASSES, "/tests/test.mlir") for stages in lit.parse_run_lines(text)]


@pytest.mark.parametrize(
    ("text", "pipelines"),
    [
        ("// Licence\n//\n// RUN: mlir-opt %s -cse | FileCheck %s --check-prefix=A", ["cse"]),
        ("// RUN: mlir-opt -cse \\\n// RUN:  --inline %s 2>&1 \\\n// RUN: | FileCheck %s", ["cse,inline"]),
        ("// RUN: not --crash mlir-opt %s -cse\n//RUN: env A=1 mlir-opt < %s -inline > %t", ["cse", "inline"]),
        ("// RUN: mlir-opt %s -cse | mlir-opt -inline | mlir-runner -e main", ["cse,inline"]),
        ("// RUN: cat %s | mlir-opt -cse -o %t && FileCheck %s < %t; rm %t", ["cse"]),
        ("// RUN: mlir-opt %s -pass-pipeline 'builtin.module(func.func(cse, inline))' -o -", ["func.func(cse,inline)"]),
        (
            '// RUN: mlir-opt %s -canonicalize="top-down=0 disable-patterns=a|b;c"',
            ["canonicalize{top-down=0 disable-patterns=a|b;c}"],
        ),
        ("// DEFINE: %{passes} = -cse \\\n// DEFINE: -inline\n// RUN: mlir-opt %s %{passes}", ["cse,inline"]),
        (
            "// RUN: mlir-opt %s -transform-preload-library=transform-library-paths=%S/a.mlir",
            ["transform-preload-library{transform-library-paths=/tests/a.mlir}"],
        ),
        ("// RUN: mlir-opt %s -cse it's \\", ["cse"]),
        ("// RUN:\n// RUN: | |\nfunc.func @RUN()", []),
    ],
)
def test_run_lines_give_pipelines(text, pipelines):
    assert [str(flags.pipeline) for flags in parse_settings(text)] == [
        f"builtin.module({passes})" for passes in pipelines
    ]


def test_the_engine_is_named_with_its_fixes():
    ((command,),) = lit.parse_run_lines("// RUN: zerostep opt %s --revert a --revert=b,c -split-input-file")
    settings = lit.read_pipe([command], PASSES)
    assert (command.tool, settings.revert, settings.split) == ("builtin", ("a", "b", "c"), "// -----")


@pytest.mark.parametrize(
    "flags",
    [
        "--load-pass-plugin=x.so",
        "-load-dialect-plugin x.so",
        "-o out.mlir",
        "--mlir-pass-pipeline-crash-reproducer=out.mlir",
        "--mlir-print-ir-tree-dir=out",
        "--snapshot-op-locations=filename=/some/where",
        "--pass-pipeline='builtin.module(inline{default-pipeline=snapshot-op-locations{filename=../x}})'",
    ],
)
def test_flags_that_load_or_write_are_refused_or_skipped(flags):
    text = f"// RUN: mlir-opt %s {flags}\n// RUN: mlir-opt %s -cse -unknown-pass -inline"
    with pytest.raises(ZerostepError, match="refused"):
        parse_settings(text)
    assert list(map(str, lit.find_pipelines(text, PASSES))) == ["builtin.module(cse,inline)"]


def test_chunks_record_their_lines_and_skip_comments():
    text = "// RUN: x\n// -----\na\n// ----------\n\n// ----- b follows\nb\n"
    assert [(chunk.text.split()[0], chunk.line) for chunk in lit.split_chunks(text)] == [("a", 2), ("b", 6)]


@pytest.mark.parametrize(
    "text",
    [
        "// RUN: mlir-opt %s\n" * (MAX_RUN_LINES + 1),
        "// RUN: mlir-opt %s \\\n" + "// RUN: -cse \\\n" * MAX_RUN_LENGTH,
        "".join(f"// DEFINE: %{{a{n + 1}}} = %{{a{n}}} %{{a{n}}}\n" for n in range(60)) + "// RUN: mlir-opt %s %{a60}",
    ],
    ids=["many", "long", "doubling"],
)
def test_run_lines_past_a_limit_are_refused_or_skipped(text):
    with pytest.raises(ZerostepError, match="limit"):
        parse_settings(text)
    assert lit.find_pipelines(text, PASSES) == []


def test_a_reproducer_in_a_comment_is_ignored():
    text = '// CHECK: mlir_reproducer: {\n// CHECK-NEXT: pipeline: "builtin.module(cse)"\n// CHECK-NEXT: }\nmodule {}'
    assert lit.take_reproducer(text) == (text, None)


def test_a_reproducer_may_hold_comments():
    comment = '// CHECK: pipeline: "a{b}"\n'
    _, pipeline = lit.take_reproducer(f'mlir_reproducer: {{ {comment} pipeline: "builtin.module(cse)" {comment} }}')
    assert str(pipeline) == "builtin.module(cse)"


def test_escapes_in_a_reproducer_are_bytes():
    _, pipeline = lit.take_reproducer(r'mlir_reproducer: { pipeline: "builtin.module(a{b=caf\C3\A9},\ncse)" }')
    assert str(pipeline) == "builtin.module(a{b=café},cse)"


def test_a_reproducer_is_removed_and_its_pipeline_returned():
    resource = (
        'mlir_reproducer: { pipeline: "builtin.module(inline{default-pipeline=\\22cse\\22})", verify_each: true }'
    )
    text, pipeline = lit.take_reproducer(f"module {{}}\n{{-#\n external_resources: {{ {resource} }}\n#-}}")
    assert (text, str(pipeline)) == ("module {}\n", 'builtin.module(inline{default-pipeline="cse"})')
