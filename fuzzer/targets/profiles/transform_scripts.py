"""Finds the passes that a transform script runs, and the payload ops whose legality it leaves unchecked."""

import re
from collections.abc import Iterable, Iterator

from fuzzer.case import Pass, parse_options
from fuzzer.ir.attributes import DictAttr, StringAttr
from fuzzer.ir.core import Module, Operation
from fuzzer.ir.queries import collect_symbol_references
from fuzzer.ir.verifier import get_symbol_name
from fuzzer.targets.profiles.op_selectors import make_op_selector

INTERPRETER_PASS = "transform-interpreter"

# Transform ops that only navigate, or that preserve the semantics of any payload on which they succeed.
_WITHOUT_PRECONDITION = re.compile(
    r"named_sequence|sequence|yield|include|alternatives|foreach(_match)?|collect_matching|cast|select|replicate"
    r"|get_\w+|\w+_handles?|num_associations|print|verify|(match|param|debug)\..*"
    r"|apply_(cse|dce|licm|patterns|registered_pass)"
    r"|apply_patterns\.(canonicalization|(scf|tensor|memref|vector)\..*|linalg\.tiling_canonicalization)"
    r"|loop\.(peel|unroll|outline|promote_if_one_iteration|forall_to_for|forall_to_parallel)"
    r"|structured\.(match|generalize|specialize|decompose|tile_using_for|split|convert_to_loops|lower_(un)?pack)"
)
_LOOP_TRANSFORMS = ("loop.", "scf.", "affine.")
_select_control_flow = make_op_selector(r"(scf|affine)\.(for|forall|parallel|while|if|min|max)")
_select_structured_ops = make_op_selector(r"linalg\..*|tensor\.(pad|pack|unpack|insert_slice)")


def list_registered_passes(module: Module) -> Iterator[Pass]:
    for op in module.walk():
        if op.name == "transform.apply_registered_pass" and isinstance(name := op.props.get("pass_name"), StringAttr):
            options = op.props.get("options")
            if isinstance(options, DictAttr):
                values = ((key, str(value).partition(" : ")[0].strip('"')) for key, value in options.entries)
                yield Pass(name.value, tuple(values))
            else:
                yield Pass(name.value, parse_options(options.value) if isinstance(options, StringAttr) else ())


def select_unchecked_payload(module: Module, pass_: Pass) -> Iterable[Operation] | None:
    """Return None if part of the script is in a library, or if it has a transform that may affect any op."""
    script = [op for op in module.walk() if op.name.startswith("transform.")]
    defined = {get_symbol_name(op) for op in script if op.regions and op.regions[0].blocks}
    required = {dict(pass_.options).get("entry-point", "__transform_main"), *filter(None, map(get_symbol_name, script))}
    required.update(*map(collect_symbol_references, script))
    if not required <= defined:
        return None
    selected: list[Operation] = []
    for name in {op.name.removeprefix("transform.") for op in script}:
        if _WITHOUT_PRECONDITION.fullmatch(name):
            continue
        if name.startswith(_LOOP_TRANSFORMS):
            selected += _select_control_flow(module, pass_) or ()
        elif name.startswith("structured.") and "hoist" not in name:
            selected += _select_structured_ops(module, pass_) or ()
        else:
            return None
    return selected
