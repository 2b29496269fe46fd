"""Compares the engine's access relations and dependences with isl's, which are exact."""

import random

import islpy as isl
import pytest

from fuzzer import dialects
from fuzzer.engine.analysis.dependence import build_access, can_conflict, has_dependence
from fuzzer.engine.analysis.relations import ONE, Relation
from fuzzer.engine.context import Context


def generate_subscript(rng, names):
    """Return a random affine expression over `names`, in MLIR syntax and in isl syntax."""
    terms = " + ".join([*(f"{name} * {rng.choice([0, 0, 1, 1, 2, 3, -1])}" for name in names), str(rng.randint(0, 5))])
    mlir_text = terms.replace("i", "%i").replace("j", "%j").replace("n", "symbol(%n)")
    isl_text, divisor = terms, rng.randint(2, 4)
    return rng.choices(
        [
            (mlir_text, isl_text),
            (f"({mlir_text}) mod {divisor}", f"(({isl_text}) mod {divisor})"),
            (f"({mlir_text}) floordiv {divisor}", f"floor(({isl_text}) / {divisor})"),
            (f"({mlir_text}) ceildiv {divisor}", f"ceil(({isl_text}) / {divisor})"),
        ],
        [7, 1, 1, 1],
    )[0]


def generate_loop_nest(seed):
    """Return two nested loops, and their store and load both as `Access` objects and as isl maps."""
    rng = random.Random(seed)
    lower, upper, step = rng.randint(-2, 2), rng.randint(2, 9), rng.randint(1, 3)
    mlir_bound, isl_bound = rng.choice([("6", "6"), ("%n", "n"), ("affine_map<(d0) -> (d0 + 1)>(%i)", "i + 1")])
    rank = rng.randint(0, 2)
    names = ["i", "j", "n"][: rng.choice([2, 2, 3])]
    store, load = ([generate_subscript(rng, names) for _ in range(rank)] for _ in range(2))
    type = f"memref<{'?x' * rank}f32>"
    module = dialects.parse(f"""
        func.func @f(%m: {type}, %n: index, %x: f32) {{
          affine.for %i = {lower} to {upper} step {step} {{
            affine.for %j = 0 to {mlir_bound} {{
              affine.store %x, %m[{", ".join(mlir_text for mlir_text, _ in store)}] : {type}
              %y = affine.load %m[{", ".join(mlir_text for mlir_text, _ in load)}] : {type}
            }}
          }}
          return
        }}""")
    loops = [op for op in module.walk() if op.name == "affine.for"]
    accesses = [build_access(op, Context(frozenset(), {})) for op in loops[1].body.ops[:2]]
    domain = f"{lower} <= i < {upper} and (i - {lower}) mod {step} = 0 and 0 <= j < {isl_bound}"
    maps = [
        isl.Map(f"[n] -> {{ [i, j] -> [{', '.join(isl_text for _, isl_text in access)}] : {domain} }}")
        for access in (store, load)
    ]
    return loops, accesses, maps


@pytest.mark.parametrize("seed", range(40))
def test_access_relation_equals_isl_map(seed):
    loops, (store, _), (expected, _) = generate_loop_nest(seed)
    names = {loops[0].body.args[0]: "i", loops[1].body.args[0]: "j", loops[0].parent.args[1]: "n", 0: "e0", 1: "e1"}
    columns = [names.get(id, f"l{i}") for i, id in enumerate(store.relation.ids)]
    rows = [(row, "=") for row in store.relation.equalities] + [(row, ">=") for row in store.relation.inequalities]
    terms = [
        " + ".join([str(row[0]), *map("{} * {}".format, row[1:], columns, strict=False)]) + f" {sign} 0"
        for row, sign in rows
    ]
    local_names = ", ".join(["unused", *(name for name in columns if name[0] == "l")])
    element = ", ".join(["e0", "e1"][: len(store.subscripts)])
    actual = isl.Map(f"[n] -> {{ [i, j] -> [{element}] : exists {local_names} : {' and '.join(terms)} }}")
    assert actual.is_equal(expected)


def test_dependence_has_no_false_negatives_and_few_false_positives():
    orders = ["a < c", "a = c and b < d", "a = c and b = d"]
    results = []
    for seed in range(300):
        loops, (store, load), (store_map, load_map) = generate_loop_nest(seed)
        actual = [*(has_dependence(store, load, loops, depth) for depth in (0, 1)), can_conflict(store, load)]
        pairs = store_map.apply_range(load_map.reverse())
        for reported, order in zip(actual, orders, strict=True):
            expected = not pairs.intersect(isl.Map(f"{{ [a, b] -> [c, d] : {order} }}")).is_empty()
            assert reported or not expected, (seed, order)
            results.append((reported, expected))
    false_positive_flags = [reported for reported, expected in results if not expected]
    assert len(results) / 4 < len(false_positive_flags) < len(results) * 3 / 4
    assert sum(false_positive_flags) < len(false_positive_flags) / 10


def test_equalities_are_solved_over_the_integers():
    equalities = [{"a": 6, "b": 10, "c": 15, ONE: -1}]
    assert not Relation.from_forms(equalities).is_empty()
    assert Relation.from_forms(equalities, [{"a": 1}, {"b": 1}, {"c": 1}]).is_empty()
    assert Relation.from_forms([{"a": 1, "b": -2}, {"a": 1, "c": -2, ONE: -1}]).is_empty()
