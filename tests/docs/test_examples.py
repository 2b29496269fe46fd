"""Runs the examples on each page of the manual in a scratch directory. No code block is skipped silently."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt

from corpus.ignore import read_ignore_file
from fuzzer.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED_PAGES = sorted(ROOT.glob("tests/docs/release_*/*.md"))

# The start of each example that is not run, and why it is not.
SKIPPED_EXAMPLES = {
    "python benchmarks/": "A benchmark takes minutes. Its script and its options are looked up below.",
    "dask ": "It would listen on every interface. tests/campaign/test_cluster.py runs a cluster on loopback.",
    "zerostep fuzz --target mlir-opt-22 --scheduler": "It needs that cluster.",
}
# The start of each block that is no example at all: a diagram, and the shape of a report.
DIAGRAMS = ("scheduler ─▶", "fuzzer/engine/analysis/loops.py:")
# The start of each example that is quoted from the source, and the file that has to hold it.
QUOTED = {
    "// RUN: mlir-opt-22 %s --mlir-disable-threading --scf-for-loop-peeling": "corpus/found/peel-empty-loop.mlir",
}
# What the pages take the reader to have.
SUBSTITUTE_FILES = {
    "big.mlir": "tests/cases/large/tile-sizes-zero.mlir",
    "input.mlir": "tests/cases/crash/tile-sizes-zero.mlir",
    "test/tile.mlir": "tests/cases/crash/tile-sizes-zero.mlir",
    "corpus/found/peel-empty-loop.mlir": "corpus/found/peel-empty-loop.mlir",  # All of them would take minutes.
    "Makefile": "Makefile",
    "examples/heir_mod_arith.py": "examples/heir_mod_arith.py",
    ".python-version": ".python-version",
    "pyproject.toml": "pyproject.toml",
}
SUBSTITUTE_PASSES = {"my-lowering": "lower-affine", "my-fusion": "affine-loop-fusion"}

# Of an option that is given twice, the last counts.
SHORT_CAMPAIGNS = """#!/bin/sh
[ "$1" = fuzz ] || exec {zerostep} "$@"
for seconds in 4 12 40; do # A run that ends before any case has run is an error.
  {zerostep} "$@" --time $seconds --jobs 1 --seed 1 2> "$0.log"
  status=$?
  grep -q -e "--time ended before" "$0.log" || break
done
cat "$0.log" >&2
exit $status
"""
FEW_DRAWS = """import hypothesis
hypothesis.settings.register_profile("few", derandomize=True, max_examples=4)
hypothesis.settings.load_profile("few")
"""


class Example(NamedTuple):
    language: str
    code: str
    shown: str | None = None  # The output that the page gives, with `...` for lines that it skips.


def parse_examples(page):
    text = page.read_text(encoding="utf-8")
    blocks = [token for token in MarkdownIt().parse(text) if token.type in ("fence", "code_block")]
    blocks = [block for block in blocks if not block.content.startswith(DIAGRAMS)]
    return [item for block in blocks for item in split_block(block.info or "sh", block.content)]


def split_block(language, code):
    """An example for each command of a block."""
    if language == "console":
        before, *commands = re.split(r"^\$ ", code, flags=re.M)
        assert not before, f"a console block starts with a command: {code}"
        return [Example("sh", *item.split("\n", 1)) for item in commands]
    if language == "cron":
        return [Example("cron", line.split(maxsplit=5)[5]) for line in code.splitlines()]
    if language == "sh":
        return [Example("sh", line) for line in code.replace("\\\n", "").splitlines() if line.strip()]
    return [Example(language, code)]


def find_prefix(code, table):
    return next((start for start in table if code.startswith(start)), None)


class ExampleRunner:
    """Has a method for each language."""

    def __init__(self, page, directory, compiler):
        self.text, self.directory, self.script = page.read_text(encoding="utf-8"), directory, ""
        for name, source in SUBSTITUTE_FILES.items():
            self.create_path(name).write_bytes((ROOT / source).read_bytes())
        (directory / "tests").symlink_to(ROOT / "tests")
        (directory / "compiler").symlink_to(directory)
        self.create_path("build/bin/my-opt").symlink_to(shutil.which(compiler))
        shutil.copytree(ROOT / "tests/corpus/format1", directory / "campaign")
        for file in directory.glob("campaign/findings/*.mlir"):
            file.write_text(file.read_text().replace("mlir-opt ", f"{compiler} "))
        # To make, this is an environment that is installed already.
        self.create_path(".venv/.created").touch()
        self.create_path(".venv/.installed").touch()
        zerostep = self.create_path(".venv/bin/zerostep")
        zerostep.write_text(SHORT_CAMPAIGNS.format(zerostep=shlex.quote(shutil.which("zerostep"))))
        zerostep.chmod(0o755)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")} | {
            "PATH": os.pathsep.join([str(zerostep.parent), str(directory / "build/bin"), os.environ["PATH"]]),
            "VENV": ".venv",
        }

    def create_path(self, name):
        (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
        return self.directory / name

    def run(self, *argv, statuses=(0,), **options):
        merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        result = subprocess.run(argv, cwd=self.directory, env=self.environment, timeout=240, **merged, **options)
        assert result.returncode in statuses and "Traceback" not in result.stdout, f"{argv[-1]}\n{result.stdout}"
        return result.stdout

    def run_sh(self, example):
        line = re.sub("|".join(SUBSTITUTE_PASSES), lambda match: SUBSTITUTE_PASSES[match[0]], example.code)
        statuses = (
            (0, 1)
            if "--fail-on" in line or line == "zerostep fuzz"
            else (1,)
            if ": fails (" in (example.shown or "")
            else (0,)
        )
        output = self.run("sh", "-ec", line, statuses=statuses)
        if example.shown is not None:
            pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"^\.\.\.\n", example.shown, flags=re.M)))
            assert re.fullmatch(pattern, output), f"{line}\nprints\n{output}\nand not\n{example.shown}"

    def run_cron(self, example):
        assert "%" not in example.code  # cron would end the command there.
        # The line prints errors and carries on.
        output = self.run("env", f"HOME={self.directory}", "sh", "-c", example.code)
        assert not re.search("^(zerostep|Error):", output, re.M), output

    def run_python(self, example):
        """A block may build on those above it. The tests that it defines are called."""
        self.script += example.code
        calls = "".join(f"{name}()\n" for name in re.findall(r"^def (test_\w+)", example.code, re.M))
        self.run(sys.executable, "-c", (FEW_DRAWS if calls else "") + self.script + calls)

    def run_mlir(self, example):
        """One with a RUN line shows a bug. Any other is the next file that the page names."""
        if "// RUN:" in example.code:
            assert ": fails (" in self.run("zerostep", "check", "-", input=example.code, statuses=(1,))
        else:
            name = re.search(r"[\w-]+\.mlir", self.text.partition(example.code)[2])[0]
            self.create_path(name).write_text(example.code)

    def run_toml(self, example):
        if "[[ignore]]" not in example.code:
            self.create_path("zerostep.toml").write_text(example.code)
            return
        self.create_path("zerostep-ignore.toml").write_text(example.code)
        assert len(read_ignore_file(self.directory / "zerostep-ignore.toml")) == example.code.count("[[ignore]]")


@pytest.mark.parametrize(
    "page", [*filter(parse_examples, PAGES), *RELEASED_PAGES], ids=lambda page: f"{page.parent.name}/{page.name}"
)
def test_the_examples_run(page, tmp_path, opt22, opt19):
    runner = ExampleRunner(page, tmp_path, opt22)
    for example in parse_examples(page):
        if start := find_prefix(example.code, QUOTED):
            assert example.code in (ROOT / QUOTED[start]).read_text(encoding="utf-8")
        if not find_prefix(example.code, SKIPPED_EXAMPLES):
            assert hasattr(runner, f"run_{example.language}"), (
                f"run this, or say in SKIPPED_EXAMPLES why not:\n{example.code}"
            )
            getattr(runner, f"run_{example.language}")(example)


def test_every_exception_is_still_needed():
    codes = [example.code for page in PAGES for example in parse_examples(page)]
    assert [start for start in [*SKIPPED_EXAMPLES, *QUOTED] if not any(code.startswith(start) for code in codes)] == []


def find_commands(page, start):
    """The words of each command that the page has in a block, a sentence or a table."""
    spans = re.findall(r"`([^`]+)`", re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8")))
    for text in [*spans, *(item.code for item in parse_examples(page) if item.language == "sh")]:
        if match := re.match(rf"(?:time )?{start}(.*?)(?: -- | #|$)", " ".join(text.split())):
            yield match[1].split()


def get_option_names(words):
    return {word.partition("=")[0] for word in words if word.startswith("--")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_that_a_page_mentions_exist(page):
    for name, *words in find_commands(page, "zerostep (?=[a-z])"):
        command = main.zerostep.get_command(None, name)
        assert command, name
        if name != "opt":  # Its options are the engine's passes.
            assert get_option_names(words) <= {"--help", *(item for option in command.params for item in option.opts)}
    for script, *words in find_commands(page, "python (?=benchmarks/)"):
        source = (ROOT / script).read_text(encoding="utf-8")
        assert [option for option in get_option_names(words) if f'"{option}"' not in source] == [], script
