import pytest

from fuzzer import dialects
from fuzzer.ir.schema import EffectKind, Slot

SCHEMAS = {
    name: dialects.get_op_schema(name) for dialect in dialects.DIALECTS for name in dialects.get_declarations(dialect)
}


def test_schema_has_operands_and_results():
    schema = SCHEMAS["memref.load"]
    assert schema.operands == (Slot("memref", "memref", "", ""), Slot("indices", "index", "", "*"))
    assert schema.results == (Slot("result", "element", "memref", ""),)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("affine.vector_load", [(EffectKind.READ, 0)]),
        ("vector.store", [(EffectKind.WRITE, 1)]),
        ("memref.copy", [(EffectKind.READ, 0), (EffectKind.WRITE, 1)]),
        ("memref.alloca", [(EffectKind.ALLOCATE, None)]),
        ("memref.dealloc", [(EffectKind.FREE, 0)]),
        ("func.call", []),
    ],
)
def test_op_with_effects_is_not_pure(name, expected):
    assert (list(SCHEMAS[name].effects), SCHEMAS[name].pure) == (expected, False)


@pytest.mark.parametrize(
    ("trait", "present", "absent"),
    [
        ("speculatable", "arith.divf arith.shrsi index.add math.fpowi", "arith.divsi index.remu math.ipowi"),
        ("divides", "arith.remui index.floordivs", "arith.divf arith.shrui"),
        ("view", "memref.subview memref.collapse_shape", "tensor.collapse_shape memref.realloc"),
        ("pure_on_tensors", "linalg.matmul vector.gather vector.transfer_read", "vector.maskedload vector.print"),
        ("implied_region", "linalg.matmul linalg.transpose", "linalg.generic linalg.map linalg.reduce"),
        ("transparent", "scf.if linalg.generic", "func.func linalg.matmul tensor.pad"),
        ("loop", "scf.while affine.parallel", "scf.if linalg.generic"),
    ],
)
def test_trait_is_declared(trait, present, absent):
    assert [name for name in f"{present} {absent}".split() if getattr(SCHEMAS[name], trait)] == present.split()


def test_traits_and_effects_are_consistent():
    for name, schema in SCHEMAS.items():
        assert schema.pure or not (schema.speculatable or schema.view), name
        assert not (schema.speculatable and schema.divides) and not (schema.pure and schema.pure_on_tensors), name
        indices = [effect.operand_index for effect in schema.effects if effect.kind is not EffectKind.ALLOCATE]
        assert all(schema.operands[index].constraint.endswith("memref") for index in indices), name
