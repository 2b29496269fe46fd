"""Checks zerostep's parser, printers and verifier against mlir-opt, on a directory of `.mlir` files.

    python benchmarks/round_trip.py DIRECTORY [--tool mlir-opt-22]

Each chunk that the tool accepts must verify, and the tool must read it as the same IR after each of these round trips:

    generic   the tool's generic form, through the parser and the generic printer
    parse     the original chunk, through the parser and the generic printer, if all of its custom syntax is declared
    print     the tool's generic form, through the parser and the custom printer
"""

import argparse
import difflib
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from fuzzer import dialects
from fuzzer.errors import ZerostepError
from fuzzer.ir.core import Module

SPLIT = "\n// -----\n"


def print_with_tool(tool: str, chunks: list[str]) -> list[str]:
    """Return each chunk in the tool's generic form, or "" if the tool rejects it."""
    flags = ["--split-input-file", "--allow-unregistered-dialect", "--mlir-print-op-generic"]
    process = subprocess.run([tool, *flags], input=SPLIT.join(chunks), capture_output=True, text=True, check=False)
    outputs = [output.strip() for output in re.split(r"^// -----\n", process.stdout, flags=re.MULTILINE)]
    if len(outputs) != len(chunks):
        sys.exit(f"{tool} stopped early:\n{process.stderr[-2000:]}")
    return outputs


def run_round_trip(
    tool: str, name: str, chunks: list[tuple[str, str, str]], print_module: Callable[[Module], str]
) -> int:
    """`chunks` holds the label, text and expected output of each chunk. Returns the number of failures."""
    printed, failure_count, skipped_count = [], 0, 0
    for label, text, expected in chunks:
        try:
            module = dialects.parse(text, label)
            dialects.verify(module)
            printed.append((label, print_module(module), expected))
        except ZerostepError as error:
            if "is not known" in str(error):
                skipped_count += 1
            else:
                failure_count += 1
                print(f"{name}: {label}: {error}")
    for (label, _, expected), actual in zip(
        printed, print_with_tool(tool, [text for _, text, _ in printed]), strict=True
    ):
        if actual != expected:
            failure_count += 1
            lines = list(difflib.unified_diff(expected.split("\n"), actual.split("\n"), n=0))[3:7]
            print(f"{name}: {label}:", *[line[:400] for line in lines] if actual else ["rejected"], sep="\n  ")
    unchanged_count = len(chunks) - skipped_count - failure_count
    print(f"{name}: {unchanged_count} unchanged, {failure_count} failed, {skipped_count} in other dialects' syntax")
    return failure_count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--tool", default="mlir-opt-22")
    options = parser.parse_args()
    chunks = {
        f"{path.relative_to(options.directory)}#{number}": chunk
        for path in sorted(options.directory.rglob("*.mlir"))
        for number, chunk in enumerate(re.split(r"// -----.*", path.read_text(encoding="utf-8")))
    }
    outputs = zip(chunks.items(), print_with_tool(options.tool, list(chunks.values())), strict=True)
    originals = [(label, text, generic) for (label, text), generic in outputs if generic]
    generics = [(label, generic, generic) for label, _, generic in originals]
    failure_count = run_round_trip(options.tool, "generic", generics, dialects.generic_text)
    failure_count += run_round_trip(options.tool, "parse", originals, dialects.generic_text)
    failure_count += run_round_trip(options.tool, "print", generics, dialects.custom_text)
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())
