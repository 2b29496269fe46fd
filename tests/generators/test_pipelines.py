import pytest
from hypothesis import given

from fuzzer.case import OptionInfo, PassInfo, Pipeline
from fuzzer.errors import ZerostepError
from fuzzer.generators.choices import Choices
from fuzzer.generators.pipelines import generate_pass
from fuzzer.generators.strategies import pipelines
from fuzzer.targets import open_target
from fuzzer.targets.profiles.mlir_passes import select_fuzzable_passes

TILE = PassInfo(
    "tile",
    options=(
        OptionInfo("tile-sizes", "long", "List of tile sizes"),
        OptionInfo("factor", "uint"),
        OptionInfo("mode", "enum", values=("fast", "slow")),
        OptionInfo("layout", "string", "One of 'rows' or 'columns'"),
        OptionInfo("log-file", "string", "Such as 'log'"),
        OptionInfo("linker", "string", "The command to run, such as 'ld'"),
    ),
)


def collect_option_values(info, safe=False, count=1500):
    values = {}
    for seed in range(count):
        for name, value in generate_pass(Choices.from_seed(seed), info, safe=safe).options:
            values.setdefault(name, set()).add(value)
    return values


def test_options_take_edge_values_of_their_type():
    values = collect_option_values(TILE)
    assert set(values) == {"tile-sizes", "factor", "mode", "layout"}
    assert {"0", "-1", str(2**63 - 1)} <= values["tile-sizes"]
    assert any("," in value for value in values["tile-sizes"])
    assert "0" in values["factor"] and all(0 <= int(value) < 2**32 for value in values["factor"])
    assert (values["mode"], values["layout"]) == ({"fast", "slow"}, {"rows", "columns"})


def test_safe_numbers_are_small_and_positive():
    assert all(
        0 < int(n) <= 8 for value in collect_option_values(TILE, safe=True)["tile-sizes"] for n in value.split(",")
    )


def test_passes_and_options_with_side_effects_are_not_fuzzed(opt22):
    passes = open_target(opt22).passes
    selected = {info.name: info for info in select_fuzzable_passes(passes.values())}
    excluded = {"gpu-module-to-binary", "snapshot-op-locations", "transform-preload-library", "test-scf-pipelining"}
    assert excluded <= set(passes) - set(selected)
    assert {"canonicalize", "affine-loop-tile"} <= set(selected)
    assert "l" not in collect_option_values(selected["nvvm-attach-target"], count=300)
    assert not {"toolkit", "l", "opts"} & set(collect_option_values(passes["gpu-module-to-binary"], count=300))


@given(pipelines([TILE, "cse"], most=3))
def test_pipelines_round_trip_through_text(pipeline):
    assert 1 <= len(pipeline.passes) <= 3
    assert Pipeline.parse(str(pipeline)) == pipeline


@pytest.mark.parametrize("passes", [[], "cse"])
def test_pipelines_require_a_list_of_passes(passes):
    with pytest.raises(ZerostepError, match="list of passes"):
        pipelines(passes)
