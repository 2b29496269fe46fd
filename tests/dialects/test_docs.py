from pathlib import Path

from fuzzer.dialects import DIALECTS

PAGE = (Path(__file__).parents[2] / "docs/dialects.md").read_text(encoding="utf-8")


def test_page_lists_every_dialect():
    assert [dialect for dialect in DIALECTS if f"`{dialect}`" not in PAGE] == []
