from fuzzer.dialects import get_op_schema
from fuzzer.dialects.declare import Op
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer


def test_template_prints_each_region():
    schema = Op("both", "", "$region or $region", regions="nn").build_schema("demo.both")

    def get_test_schema(name):
        return schema if name == "demo.both" else get_op_schema(name)

    module = Parser(
        'demo.both { "x.first"() : () -> () } or { "x.second"() : () -> () }', "", get_test_schema
    ).parse_module()
    before, after = Printer(get_test_schema).format_module(module).split("} or {")
    assert "x.first" in before and "x.second" in after
