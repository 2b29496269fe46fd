import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
REPRODUCER_DIRECTORY = ROOT / "corpus" / "found"
PAGE = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")


def test_the_list_of_bugs_names_every_reproducer_and_no_other():
    listed = re.findall(r"\(\.\./corpus/found/(.*?)\)", PAGE)
    assert sorted(listed) == sorted(
        path.relative_to(REPRODUCER_DIRECTORY).as_posix() for path in REPRODUCER_DIRECTORY.rglob("*.mlir")
    )


def test_the_totals_count_the_rows():
    sections = re.findall(r"^## (\w+): (.*)\n\n((?:\|.*\n)+)", PAGE, re.M)
    rows = {f"{project} {kind}".lower().replace(" ", "-"): table.count("\n") - 2 for project, kind, table in sections}
    assert rows == {anchor: int(total) for total, anchor in re.findall(r"\[(\d+)\]\(#([\w-]+)\)", PAGE)} != {}
