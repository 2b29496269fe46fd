import pickle
from dataclasses import replace

import pytest

from fuzzer.case import Case, ExitKind, Pass, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.execution import registry
from fuzzer.execution.limits import Limits
from fuzzer.execution.transport import ProcessTransport
from fuzzer.targets import TargetSpec, open_target


def create_case(name):
    function = f'"func.func"() <{{function_type = () -> (), sym_name = "{name}", sym_visibility = "private"}}>'
    return Case(
        Program(f'"builtin.module"() ({{\n  {function} ({{}}) : () -> ()\n}}) : () -> ()\n'), Pipeline((Pass("cse"),))
    )


class CountingTransport(ProcessTransport):
    invocation_count, is_closed = 0, False

    def run_invocation(self, invocation):
        self.invocation_count += 1
        return super().run_invocation(invocation)

    def close(self):
        self.is_closed = True


@pytest.fixture
def transport(monkeypatch):
    monkeypatch.setattr(registry, "_factories", [])
    transport = CountingTransport()
    registry.register_executor(lambda tool, share: registry.compose_executor(replace(tool, transport=transport), share))
    registry.register_executor(lambda tool, share: None)
    return transport


@pytest.mark.parametrize(
    ("flags", "share_contexts", "expected_count"),
    [([], False, 1), ([], True, 2), (["--mlir-timing"], True, 6)],
    ids=["split chunks", "nested modules after a probe", "single cases with and without the flag"],
)
def test_a_registered_transport_carries_every_encoding(opt22, transport, flags, share_contexts, expected_count):
    names = ["first", "second", "third"]
    with open_target(opt22, flags).open_executor(share_contexts=share_contexts) as executor:
        outcomes = list(executor.run_cases(list(map(create_case, names)), output=True))
        assert not transport.is_closed
    assert all(name in outcome.output.text for name, outcome in zip(names, outcomes, strict=True))
    assert (transport.invocation_count, transport.is_closed) == (expected_count, True)


def test_an_isolated_run_bypasses_registered_executors(opt22, transport):
    assert open_target(opt22).run_case(create_case("f")).status is ExitKind.OUTPUT
    assert transport.invocation_count == 0


@pytest.mark.parametrize("share_contexts", [False, True])
@pytest.mark.parametrize(
    ("command", "expected"),
    [("kill -SEGV $$", ExitKind.CRASHED), ("exit 1", ExitKind.REJECTED), ("exit 0", ExitKind.REJECTED)],
)
def test_a_wrapper_that_fails_on_one_input_fails_only_that_case(opt22, write_script, command, expected, share_contexts):
    target = open_target(write_script(f'grep -qs trigger input.mlir && {command}\nexec {opt22} "$@"'))
    cases = list(map(create_case, ["a", "b", "c", "trigger", "d"]))
    with target.open_executor(share_contexts=share_contexts) as executor:
        outcomes = list(executor.run_cases(cases))
    assert [outcome.status for outcome in outcomes] == [*[ExitKind.OUTPUT] * 3, expected, ExitKind.OUTPUT]
    assert outcomes[3] == target.run_case(cases[3], output=False, symbolize=False)


def test_a_wrapper_that_crashes_on_every_input_is_an_error(opt22, write_script):
    target = open_target(write_script(f'test -e input.mlir && kill -SEGV $$\nexec {opt22} "$@"'))
    with pytest.raises(ZerostepError, match=r"fails before it reads a program.*signal 11"):
        list(target.run_cases([create_case("f")]))


@pytest.mark.parametrize("is_builtin", [False, True])
def test_a_pickled_spec_opens_a_target_with_its_limits(opt22, is_builtin):
    spec = TargetSpec("builtin" if is_builtin else opt22, limits=Limits(timeout=7))
    target = pickle.loads(pickle.dumps(spec)).open()
    assert (target.with_limits(Limits(timeout=3)).limits.timeout, target.limits.timeout) == (3, 7)
    assert "cse" in {info.name for info in target.fuzzable_passes}
    assert target.query_version() == target.version
