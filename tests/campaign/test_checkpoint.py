import base64
import gzip
import json
from compression import zstd
from pathlib import Path

import pytest

from fuzzer.campaign.checkpoint import decode_checkpoint, encode_checkpoint, find_checkpoint_error
from fuzzer.case import PassInfo
from fuzzer.generators.programs import RULES
from fuzzer.scheduling.fuzzing_strategies import GuidedStrategy
from fuzzer.scheduling.search_config import SearchConfig
from fuzzer.scheduling.state import SearchState

RELEASE_0_2_0 = (Path(__file__).parent / "checkpoints" / "random-0.2.0.json.gz").read_bytes()


def test_a_checkpoint_of_release_0_2_0_is_migrated_completely():
    assert find_checkpoint_error(RELEASE_0_2_0) == ""
    stored_loops = json.loads(gzip.decompress(RELEASE_0_2_0))
    rule_names = frozenset([next(rule.name for rule in RULES if rule.safe)])
    config = SearchConfig(tuple(map(PassInfo, stored_loops["crashes"]["passes"])), rule_names)
    state = GuidedStrategy(config, None, "0", decode_checkpoint(RELEASE_0_2_0), lambda: 0).save_state()
    assert decode_checkpoint(encode_checkpoint(state)).loops["crashes"].passes == state.loops["crashes"].passes
    assert set(state.loops) == set(stored_loops) == {"crashes", "wrong-results"}
    for mode, loop in state.loops.items():
        stored = stored_loops[mode]
        for name, stored_pass in stored["passes"].items():
            expected = [(stored["programs"][index], op, feature) for index, _, op, feature in stored_pass["leads"]]
            inputs = loop.passes[name].inputs
            assert [(loop.programs[index], item.target_op_name, item.name) for index, _, item in inputs] == expected
            assert loop.passes[name].cost == stored_pass["cost"] / 2
    features = {feature.name: feature for *_, feature in state.loops["crashes"].passes["lower-affine"].inputs}
    assert features["-affine.store"].is_removal and features["+memref.store"].added_op_name == "memref.store"
    cost, _ = stored_loops["crashes"]["hazards"]["affine-scalrep"]["affine.store"]
    assert state.loops["crashes"].failure_costs["affine-scalrep"]["affine.store"][0] == cost / 2


def test_atheris_inputs_are_read_in_both_formats():
    state = SearchState(atheris_inputs=[b"\x00\xff", b""])
    format_1 = gzip.compress(json.dumps([base64.b64encode(data).decode() for data in state.atheris_inputs]).encode())
    assert decode_checkpoint(format_1) == decode_checkpoint(encode_checkpoint(state)) == state


def create_checkpoint(version=2, programs=('"a.b"() : () -> ()',), cost=1, weight=1, feedback_state=None):
    passes = {"cse": {"cost": cost, "new_failure_count": 0, "inputs": [[0, [], ["-a.b", weight, "a.b"]]]}}
    feedback = {"op-changes": [1, feedback_state or {}]}
    loop = {"programs": programs, "passes": passes, "failure_costs": {}, "feedback": feedback}
    return zstd.compress(json.dumps({"format": version, "state": {"loops": {"crashes": loop}}}).encode())


MALFORMED_CHECKPOINTS = {
    "empty": b"",
    "not compressed": b"not compressed",
    "truncated": create_checkpoint()[:-20],
    "not JSON": zstd.compress(b"{"),
    "unknown format": create_checkpoint(version=3),
    "program index": create_checkpoint(programs=[]),
    "cost type": create_checkpoint(cost="5"),
    "negative cost": create_checkpoint(cost=-30),
    "negative weight": create_checkpoint(weight=-1),
    "feedback state": create_checkpoint(feedback_state=[1]),
    "format 1, truncated": RELEASE_0_2_0[:-20],
    "format 1, input type": gzip.compress(b"[1]"),
    "format 1, missing keys": gzip.compress(b'{"crashes": {}}'),
}


@pytest.mark.parametrize("name", MALFORMED_CHECKPOINTS)
def test_a_malformed_checkpoint_is_detected(name):
    assert find_checkpoint_error(create_checkpoint()) == ""
    assert find_checkpoint_error(MALFORMED_CHECKPOINTS[name])
