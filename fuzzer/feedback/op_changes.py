"""The ops that a pass removes and adds. This needs only its input and output, so it works on a stock binary."""

from collections import Counter
from collections.abc import Iterator

from fuzzer.feedback.protocol import Execution, Feature, PerPassFeedback


class OpChangeFeedback(PerPassFeedback):
    name = "op-changes"

    def extract_features(self, execution: Execution) -> Iterator[Feature]:
        source, output, target = execution.source, execution.changed_output, execution.target_op_name
        if output is None:
            return
        counts = Counter(source.op_names)
        counts.subtract(output.op_names)
        removed = [name for name, count in counts.items() if count > 0 and not name.endswith("constant")]
        added = [name for name, count in counts.items() if count < 0 and not name.endswith("constant")]
        for name in removed:
            yield Feature(f"-{name}", 1 if added else 0.3, name, is_removal=True)
        rewritten = target if target in removed or not removed else self._choices.pick(removed)
        for name in added:
            yield Feature(f"+{name}", 0.5, rewritten, added_op_name=name)
        if not removed and not added and not (self._ub_free and source.op_names == output.op_names):
            yield Feature(f"~{target}", 0.05, target)
