"""Asynchronous regions, functions and groups, and the runtime calls that they lower to."""

from fuzzer.dialects.declare.shape import get_types
from fuzzer.generators.builder import Builder
from fuzzer.generators.forms import Forms
from fuzzer.generators.registry import rule
from fuzzer.generators.results import finish, pick_returns
from fuzzer.ir.attributes import SymbolRef
from fuzzer.ir.types import Type

_TOKEN = Type("!async.token")
_FORMS = Forms(
    "async",
    """
    await: !async.token
    await: $VALUE => $PAYLOAD
    create_group: #EXTENT => !async.group
    add_to_group: `!async.token|$VALUE`, !async.group => index
    await_all: !async.group
    runtime.create: => !async.token
    runtime.create: => $VALUE
    runtime.create_group: #EXTENT => !async.group
    runtime.set_available runtime.set_error: `!async.token|$VALUE`
    runtime.await: $ANY
    runtime.is_error: $ANY => i1
    runtime.add_ref runtime.drop_ref: $ANY; count = `1|2|4294967296` : i64
    runtime.load: $VALUE => $PAYLOAD
    runtime.store: $PAYLOAD, $VALUE
    runtime.add_to_group: `!async.token|$VALUE`, !async.group => index
    runtime.num_worker_threads: => index
    coro.id: => !async.coro.id
    coro.begin: !async.coro.id => !async.coro.handle
    coro.free: !async.coro.id, !async.coro.handle
    coro.end runtime.resume: !async.coro.handle
    coro.save: !async.coro.handle => !async.coro.state
    runtime.await_and_resume: $ANY, !async.coro.handle
    """,
    PAYLOAD=lambda v: _pick_payload_type(v.b),
    VALUE="!async.value<$PAYLOAD>",
    ANY="`!async.token|$VALUE|!async.group`",
)


def _pick_payload_type(b: Builder) -> str:
    future = b.pick_recent([value for value in b.locals if value.type.startswith("!async.value<")])
    return future.type[len("!async.value<") : -1] if future else b.draw_type()


def _make_future_type(type: Type) -> Type:
    return Type(f"!async.value<{type}>")


@rule(2.5, each=_FORMS.names)
def generate_op(b: Builder, name: str) -> None:
    _FORMS.build(b, name)


@rule(2)
def generate_execute(b: Builder) -> None:
    tokens = b.get_values([_TOKEN] * b.pick((0, 0, 1, 2)))
    payloads = [_FORMS.bind_variables(b).expand_type("$PAYLOAD") for _ in range(b.pick((0, 0, 1, 2)))]
    futures = b.get_values([*map(_make_future_type, payloads)])
    types = [type for type in get_types(b.pick_values()) if not type.startswith("!async.value")]
    with b.region(payloads) as body:
        b.fill()
        finish(b, "async.yield", types)
    op = b.grouped("async.execute", (tokens, futures), (_TOKEN, *map(_make_future_type, types)), [body])
    for result, type in zip(op.results, (None, *types), strict=True):
        if b.draw(2):
            b.op("async.await", (result,), (type,) if type else ())


@rule(0.7)
def generate_call(b: Builder) -> None:
    name = b.create_name("task")
    with b.enter_isolated() as entry:
        b.fill()
        values = pick_returns(b)
        b.op("async.return", values)
    results = [*([_TOKEN] if not values or b.draw(2) else []), *map(_make_future_type, get_types(values))]
    b.define_function(name, None if b.odd() else entry, get_types(entry.args), results).name = "async.func"
    b.op("async.call", b.get_values(get_types(entry.args)), results, callee=SymbolRef(name))
