import re
from pathlib import Path

import pytest

from fuzzer import dialects
from fuzzer.dialects import linalg_structure
from fuzzer.dialects.linalg_named import NAMED_OPS
from fuzzer.ir.attributes import IntAttr

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.mlir"))


def make_named_linalg_program():
    functions = []
    for name, spec in NAMED_OPS.items():
        integers = spec.body == "quantized" or "unsigned" in name
        narrow, wide = ("i8", "i32") if integers else ("f16", "f32")
        if spec.loops:
            a, b, out = [f"tensor<{'?x' * len(word)}" for word in spec.subscripts.split(" ")]
            inputs, output = [f"{a}{narrow}>", f"{b}{narrow}>", wide, wide][: spec.input_count], f"{out}{wide}>"
        else:
            output = f"tensor<3x{wide}>"
            inputs = {"fill": [wide], "select": ["tensor<3xi1>", output, output]}.get(name, [output] * spec.input_count)
        windows = sum(map(str.isupper, spec.loops)) if "n" in spec.loops else 0
        strides = f"dense<{list(range(2, 2 + windows))}> : tensor<{windows}xi64>"
        attrs = f"{{strides = {strides}, dilations = dense<5> : tensor<{windows}xi64>}}" if windows else ""
        names = [f"%in{index}" for index in range(len(inputs))]
        functions.append(f"""
            func.func @{name}({", ".join(map("{}: {}".format, names, inputs, strict=False))}, %out: {output}) {{
              linalg.{name} {attrs} ins({", ".join(names)} : {", ".join(inputs)}) outs(%out : {output}) -> {output}
              return
            }}""")
    return "".join(functions)


TEXTS = {**{path.stem: path.read_text(encoding="utf-8") for path in PROGRAMS}, "named": make_named_linalg_program()}


@pytest.mark.parametrize("name", TEXTS)
def test_printed_program_is_equal_to_the_original_in_mlir(name, print_with_mlir):
    module = dialects.parse(TEXTS[name])
    dialects.verify(module)
    custom = dialects.custom_text(module)
    expected, *actual = print_with_mlir(TEXTS[name], dialects.generic_text(module), custom)
    assert expected
    assert actual == [expected, expected]
    assert set(re.findall(r'"(\w+\.[\w.]+)"\(', custom)) <= {"tosa.const"}
    assert dialects.custom_text(dialects.parse(custom)) == custom

    from_mlir = dialects.parse(expected)
    dialects.verify(from_mlir)
    assert not re.search(r'"linalg\.', dialects.custom_text(from_mlir))
    assert print_with_mlir(dialects.custom_text(from_mlir)) == [expected]


def test_programs_use_every_declaration():
    used = {op.name for text in TEXTS.values() for op in dialects.parse(text).walk()}
    for dialect in dialects.DIALECTS:
        for op in dialects.get_declarations(dialect).values():
            assert used & {f"{dialect}.{name}" for name in op.names.split()}, op.names


def test_implied_maps_match_mlir(print_with_mlir):
    ops = dialects.parse(*print_with_mlir(TEXTS["named"])).walk()
    ops_with_maps = [op for op in ops if linalg_structure.MEMOIZED_MAPS in op.attrs or "indexing_maps" in op.props]
    assert len(ops_with_maps) >= sum(bool(spec.loops) for spec in NAMED_OPS.values())
    for op in ops_with_maps:
        assert linalg_structure.get_default_maps(op) == linalg_structure.get_indexing_maps(op), op.name


def test_defaults_and_implied_terminators_are_omitted():
    generic = """
    "func.func"() <{function_type = (index) -> (), sym_name = "f"}> ({
    ^bb0(%n: index):
      "scf.for"(%n, %n, %n) ({
      ^bb0(%i: index):
        %0 = "arith.addi"(%i, %n) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
        "scf.yield"() : () -> ()
      }) : (index, index, index) -> ()
      "func.return"() : () -> ()
    }) : () -> ()"""
    assert dialects.custom_text(dialects.parse(generic)).splitlines() == [
        "module {",
        "  func.func @f(%arg0: index) {",
        "    scf.for %arg1 = %arg0 to %arg0 step %arg0 {",
        "      %2 = arith.addi %arg1, %arg0 : index",
        "    }",
        "    return",
        "  }",
        "}",
    ]


def test_op_that_custom_syntax_cannot_express_stays_generic():
    module = dialects.parse(TEXTS["linalg"] + TEXTS["scalars"])
    ops = {op.name: op for op in module.walk()}
    ops["linalg.dot"].body.ops[-2].name = "arith.subf"
    ops["arith.negf"].props["from_a_later_release"] = IntAttr(1)
    ops["arith.select"].operands.pop()
    generic = re.findall(r'"(\w+\.\w+)"\(', dialects.custom_text(module))
    assert generic == ["linalg.dot", "arith.negf", "arith.select"]


def test_every_stored_reproducer_parses(cases):
    paths = sorted(path for kind in ("crash", "large", "wrong") for path in (cases / kind).glob("*.mlir"))
    assert paths
    for path in paths:
        module = dialects.parse(path.read_text(), path.name)
        assert len(dialects.parse(dialects.custom_text(module)).walk()) == len(module.walk()), path.name
