"""Fuzzes zerostep's parser, verifier and printers with Atheris. Any exception except ZerostepError is a bug.

    python benchmarks/fuzz_parser.py [-max_total_time=60] [other libFuzzer flags]

Input that parses must print in both forms. If it verifies, both printed forms must verify too.
"""

import random
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["fuzzer.ir", "fuzzer.dialects"]):
    from fuzzer import dialects
    from fuzzer.errors import ZerostepError
    from fuzzer.ir.types import get_function_type

    for dialect in dialects.DIALECTS:
        dialects.get_declarations(dialect)

TOKEN = re.compile(r'\s*(?:"[^"\n]*"|[%^#@!]?[A-Za-z_][\w.]*|%?\d+|->|\S)')
EDGE_TOKENS = '0 -1 9223372036854775808 ? * [] () {} <> "" i0 none 0x 1.e999 é //'.split()  # noqa: SIM905
# Syntax that the test programs lack: aliases, locations, resources and rare attributes.
UNKNOWN_DIALECT = f'''
#map = affine_map<(d0)[s0] -> (d0 * 2 - s0 mod 3)>
#set = affine_set<(i) : (i <= 4, i floordiv 2 == 0)>
#long = #x.y<"{"a" * 2000}">
#pair = [#map, {{inner = #x.y<"a>b", #long, (i32) -> i1>}}, distinct[0]<unit>]
!box = !x.box<tensor<4x?xf32, #long>, tuple<complex<f32>>>
%0:2 = "x.make"() <{{k = #pair}}> {{"odd key", w = dense_resource<w> : tensor<1xi8>}} : () -> (!box, i0) loc(#here)
"x.use"(%0#1, %0#0) ({{
^bb0(%a: vector<[2]x3xf8E4M3FN> loc("a.c":1:2)):
  "x.jump"()[^bb1] {{n = array<i1: true>, f = 0x7FC0 : bf16, s = @a::@"b c", t = "s" : i8}} : () -> ()
^bb1:
  "x.end"() {{set = #set, z = dense<[1, // one
    2]> : tensor<2xi8>, y = sparse<[[0]], [1]> : tensor<2xi8>}} : () -> ()
}}, {{}}) : (i0, !box) -> ()
#here = loc(fused["a.c":5:6, unknown])
{{-# dialect_resources: {{ builtin: {{ w: "0x0100000007" }} }} #-}}
'''


def build_seeds() -> list[str]:
    """Return the test programs, and each of their ops in a separate function in both forms."""
    texts = []
    for path in sorted((Path(__file__).parent.parent / "tests/dialects/programs").glob("*.mlir")):
        texts.append(path.read_text(encoding="utf-8"))
        for op in dialects.parse(texts[-1]).walk()[1:]:
            if not any(nested.successors for nested in op.walk()):
                module = dialects.parse("func.func @f() { return }")
                body = module.body.ops[0].body
                defined = {value for nested in op.walk() for value in nested.results}
                defined.update(a for nested in op.walk() for r in nested.regions for b in r.blocks for a in b.args)
                used = dict.fromkeys(value for nested in op.walk() for value in nested.operands if value not in defined)
                body.insert(0, op.clone({value: body.add_arg(value.type) for value in used}))
                module.body.ops[0].props["function_type"] = get_function_type(tuple(value.type for value in used), ())
                texts += [dialects.custom_text(module), dialects.generic_text(module)]
    return texts


SEEDS = build_seeds()


def mutate_input(data: bytes, max_size: int, seed: int) -> bytes:
    """Mutate tokens, because most byte-level mutants fail to parse on the first line."""
    rng = random.Random(seed)
    if rng.random() < 0.05:
        return bytes(atheris.Mutate(data, max_size))
    (text,) = rng.choices([data.decode(errors="replace"), rng.choice(SEEDS), UNKNOWN_DIALECT], weights=[4, 5, 1])
    tokens = TOKEN.findall(text) or [""]
    for _ in range(rng.choice([1, 1, 2, 3])):
        index = rng.randrange(len(tokens) + 1)
        donor = rng.choice([tokens or EDGE_TOKENS, TOKEN.findall(rng.choice(SEEDS)), EDGE_TOKENS])
        start = rng.randrange(len(donor))
        if rng.random() < 0.3 and index < len(tokens):  # Replace all occurrences, to keep types and names consistent.
            tokens = [donor[start] if token.strip() == tokens[index].strip() else token for token in tokens]
        else:
            tokens[index : index + rng.choice([0, 1, 1, 2, 4])] = donor[start : start + rng.choice([0, 1, 1, 2, 6])]
    return "".join(tokens).encode()[:max_size]


def run_input(data: bytes) -> None:
    try:
        module = dialects.parse(data.decode(errors="replace"))
    except ZerostepError:
        return
    generic, custom = dialects.generic_text(module), dialects.custom_text(module)
    try:
        dialects.verify(module)
    except ZerostepError:
        return
    for text in (generic, custom):
        dialects.verify(dialects.parse(text))


if __name__ == "__main__":
    dialects.verify(dialects.parse(UNKNOWN_DIALECT))
    flags = ["-max_len=8000", "-len_control=0", "-timeout=5", f"-artifact_prefix={tempfile.gettempdir()}/zerostep-"]
    atheris.Setup([sys.argv[0], *flags, *sys.argv[1:]], run_input, custom_mutator=mutate_input)
    atheris.Fuzz()
