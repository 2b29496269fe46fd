import re
import subprocess
from html.parser import HTMLParser

import pytest

from corpus.campaign import Campaign
from corpus.finding import compute_finding_id
from reports import html
from reports.model import build_report


def parse_elements(page):
    elements, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: elements.append((tag, dict(attributes)))
    parser.feed(page)
    return elements


@pytest.fixture
def load_in_chromium(tool, tmp_path):
    """Renders a campaign's page and returns its DOM after Chromium has run the script."""

    def load_page(directory, fragment=""):
        page = tmp_path / "report.html"
        page.write_text(html.render(build_report(Campaign(directory))), encoding="utf-8")
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
        command = [tool("chromium"), *flags, f"--user-data-dir={tmp_path}/profile", f"{page.as_uri()}#{fragment}"]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout

    return load_page


@pytest.mark.parametrize(
    ("fragment", "expected_names"),
    [("status=new&kind=hang", ["hang"]), ("search=FLAKY+module", ["regressed"])],
)
def test_filters_work_in_chromium(load_in_chromium, plain_directory, fragment, expected_names):
    page = load_in_chromium(plain_directory, fragment)
    ids = [
        attributes["id"] for tag, attributes in parse_elements(page) if tag == "details" and "hidden" not in attributes
    ]
    assert ids == list(map(compute_finding_id, expected_names))
    assert "1 of 7</output>" in page


def test_markup_is_escaped_in_chromium(load_in_chromium, plain_directory, markup_directory):
    page = load_in_chromium(markup_directory)
    plain_tags = [tag for tag, _ in parse_elements(html.render(build_report(Campaign(plain_directory))))]
    link_index = plain_tags.index("a")  # A `javascript:` URL gets neither a link nor its enclosing paragraph.
    assert [tag for tag, _ in parse_elements(page)] == plain_tags[: link_index - 1] + plain_tags[link_index + 1 :]
    assert "7 of 7</output>" in page


def test_the_page_loads_no_external_resources(any_directory):
    page = html.render(build_report(Campaign(any_directory)))
    assert not [
        tag for tag, attributes in parse_elements(page) if "src" in attributes or (tag != "a" and "href" in attributes)
    ]
    assert not re.search(r"url\(|@import", page)
