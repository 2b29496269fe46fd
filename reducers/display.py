"""Shows the progress of a reduction: a live chart on a terminal, and otherwise one line per step."""

import math
import sys
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from reducers.search import ReductionProgress

_BARS = "▁▂▃▄▅▆▇█"
_CHART_WIDTH = 48


def _format_size(progress: ReductionProgress) -> str:
    passes, characters = len(progress.best.pipeline.passes), len(progress.best.program.text)
    counts = [(progress.op_count, "op", "ops"), (passes or None, "pass", "passes"), (characters, "byte", "bytes")]
    return ", ".join(
        f"{count:,} {singular if count == 1 else plural}" for count, singular, plural in counts if count is not None
    )


class _SizeHistory:
    def __init__(self) -> None:
        self.start = time.monotonic()
        self.latest: ReductionProgress | None = None
        self.sizes: list[tuple[float, int]] = []

    def record_progress(self, progress: ReductionProgress) -> bool:
        """Record `progress`, and return whether its best case is new."""
        changed = self.latest is None or self.latest.best is not progress.best
        if changed:
            self.sizes.append((self.seconds, len(progress.best.program.text)))
        self.latest = progress
        return changed

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.start

    def format_chart(self) -> str:
        """Plot the size over time, on a logarithmic scale."""
        times, heights = zip(*((seconds, math.log(size + 1)) for seconds, size in self.sizes), strict=True)
        min_height, span, now = min(heights), max(heights) - min(heights), self.seconds
        column_times = (now * (column + 1) / _CHART_WIDTH for column in range(_CHART_WIDTH))
        levels = (heights[max(0, bisect_right(times, seconds) - 1)] for seconds in column_times)
        return "".join(_BARS[round((level - min_height) / span * (len(_BARS) - 1)) if span else -1] for level in levels)


@contextmanager
def show_progress() -> Iterator[Callable[[ReductionProgress], object]]:
    history = _SizeHistory()
    if not sys.stderr.isatty():

        def print_step(progress: ReductionProgress) -> None:
            step = progress.pass_name if history.latest else "at the start"
            if history.record_progress(progress):
                print(f"{history.seconds:6.1f}s  {_format_size(progress)}  ({step})", file=sys.stderr, flush=True)

        yield print_step
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    def render_status() -> Text:
        if not (progress := history.latest):
            return Text("Reading the input", style="dim")
        return Text.assemble(
            (history.format_chart(), "cyan"),
            ("  " + _format_size(progress), "bold"),
            (f"\n{history.seconds:.0f} s, {progress.tested_count:,} candidates, {progress.pass_name}", "dim"),
        )

    with Live(get_renderable=render_status, console=Console(stderr=True), refresh_per_second=8, transient=True):
        yield history.record_progress
