"""A baseline fuzzer that mutates literals in sample files and runs them in batches. Prints its counts as JSON.

usage: baseline_fuzzer.py TOOL SECONDS SEED SAMPLE_DIR...
"""

import json
import random
import re
import sys
import time
from pathlib import Path

import crash_counter

EDGE_VALUES = ["0", "0", "0", "1", "-1", "2", "-9223372036854775808", "9223372036854775807", "2147483648"]
TYPES = ["i1", "i8", "i32", "i64", "index", "f16", "f32", "i0"]
SEPARATOR = "\n// -----\n?\n// -----\n"  # A parse error after each program counts the executions.


def read_samples(directories, passes):
    """Yield the RUN-line passes and the chunks of each sample file."""
    for path in sorted(file for directory in directories for file in Path(directory).rglob("*.mlir")):
        text = path.read_text()
        words = [word for line in re.findall(r"RUN:(.*)", text) for word in re.findall(r"(?<= )--?([\w-]+)", line)]
        chunks = [re.sub(r"//.*", "", part) for part in re.split(r"(?m)^// -----.*\n", text) if len(part) < 20_000]
        if chunks:
            yield [word for word in words if word in passes], chunks


def mutate_program(text, rng):
    choice = rng.random()
    if choice < 0.5 and (literals := list(re.finditer(r"(?<![\w%#.^@])\d+(?![\w.])", text))):
        literal = rng.choice(literals)
        return text[: literal.start()] + rng.choice(EDGE_VALUES) + text[literal.end() :]
    if choice < 0.7 and (extents := re.findall(r"(?<=[<x])\d+x", text)):
        return re.sub(rf"(?<=[<x]){rng.choice(extents)}", rng.choice(["0x", "1x", "?x", ""]), text)
    if choice < 0.9 and (types := re.findall(r"[if]\d+\b", text)):
        return re.sub(rf"{rng.choice(types)}\b", rng.choice(TYPES), text)
    return text


def main(tool, seconds, seed, *directories):
    rng, passes = random.Random(int(seed)), crash_counter.list_passes(tool)
    files = list(read_samples(directories, passes))
    executions, signatures, deadline = 0, set(), time.monotonic() + float(seconds)
    while time.monotonic() < deadline:
        file_passes, chunks = rng.choice(files)
        flags = [
            f"--{rng.choice(file_passes if file_passes and rng.random() < 0.5 else passes)}"
            for _ in range(rng.randint(1, 3))
        ]
        batch = [
            mutate_program(rng.choice(chunks if rng.random() < 0.6 else rng.choice(files)[1]), rng) for _ in range(60)
        ]
        argv = [tool, "--mlir-disable-threading", "--split-input-file", "-o", "/dev/null", *flags]
        status, _, stderr = crash_counter.run_command(argv, SEPARATOR.join(batch) + SEPARATOR, timeout=2)
        executions += len(re.findall(r"(?m)^\?$", stderr))
        if signature := crash_counter.compute_signature(status, stderr):
            signatures.add(signature)
    print(json.dumps({"executions": executions, "distinct": len(signatures)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
