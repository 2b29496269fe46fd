"""The order of the passes. A failing run is the main cost, so the passes that remove the most per step come first."""

from functools import partial

from reducers.editing.reduction_state import ReducerPass
from reducers.passes import (
    affine,
    attributes,
    blocks,
    data,
    dimensions,
    operations,
    parameters,
    pipeline,
    regions,
    shapes,
    signatures,
    slices,
    switches,
    text,
)

Schedule = list[tuple[str, ReducerPass]]

TEXT_SCHEDULE: Schedule = [
    ("dropping passes", pipeline.drop_passes),
    ("deleting lines", text.delete_lines),
    ("deleting brackets", text.delete_brackets),
    ("deleting tokens", text.delete_tokens),
    ("shrinking options", pipeline.shrink_options),
]


def create_ir_schedule(compile: pipeline.Compile, is_batched: bool = True) -> Schedule:
    """Without batches, a rejected candidate costs a process too, so `keep_one_op` is limited to small programs."""
    return [
        ("dropping weights", data.drop_weights),
        ("keeping one function", slices.keep_one_function),
        ("dropping passes", pipeline.drop_passes),
        ("keeping rare ops", slices.keep_rare_ops),
        ("keeping one range of ops", slices.keep_one_range),
        ("running leading passes", partial(pipeline.run_leading_passes, compile)),
        ("keeping one op", slices.keep_one_op if is_batched else partial(slices.keep_one_op, max_op_count=24)),
        ("keeping one result", slices.keep_one_result),
        ("deleting symbols", partial(operations.delete_symbols, min_fraction=1 / 8)),
        ("deleting dead code", operations.delete_dead_code),
        ("concatenating blocks", blocks.concatenate_blocks),
        ("deleting ops", operations.delete_ops),
        ("deleting symbols", operations.delete_symbols),
        ("deleting blocks", blocks.delete_blocks),
        ("hoisting bodies", regions.hoist_bodies),
        ("inlining calls", regions.inline_calls),
        ("dropping results", signatures.drop_results),
        ("dropping carried values", regions.drop_carried_values),
        ("simplifying branches", blocks.simplify_branches),
        ("dropping cases", switches.drop_cases),
        ("merging blocks", blocks.merge_blocks),
        ("emptying regions", regions.empty_regions),
        ("deleting one op", operations.delete_one_op),
        ("hoisting one iteration", regions.hoist_one_iteration),
        ("dropping arguments", signatures.drop_unused_arguments),
        ("dropping arguments", signatures.drop_attributions),
        ("dropping loop dimensions", dimensions.drop_loop_dimensions),
        ("shortening bases", dimensions.shorten_bases),
        ("dropping block arguments", blocks.drop_block_arguments),
        ("dropping locations and attributes", attributes.drop_metadata),
        ("shrinking options", pipeline.shrink_options),
        ("reusing values", operations.reuse_values),
        ("dropping arguments", signatures.drop_arguments),
        ("dropping operands", operations.drop_operands),
        ("shrinking data", data.make_splats),
        ("shrinking shapes", shapes.shrink_extents),
        ("lowering ranks", dimensions.lower_ranks),
        ("shrinking affine maps", affine.shrink_affine),
        ("simplifying types", shapes.simplify_types),
        ("dropping attributes", attributes.drop_attributes),
        ("shrinking constants", attributes.shrink_constants),
        ("shrinking attributes", attributes.shrink_attributes),
        ("clearing elements", data.clear_elements),
        ("shrinking parameters", parameters.shrink_parameters),
        ("canonicalizing", partial(pipeline.run_canonicalizer, compile)),
    ]
