"""The report as JUnit XML, with one test case per finding. Only new and regressed findings are failures.

A run that did not complete, and each damaged file, is an error.
"""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from corpus.finding import NEW_OR_REGRESSED, FindingStatus
from fuzzer.escaping import escape_text
from reports.model import Report, ReportEntry


def render(report: Report) -> str:
    counts = report.counts
    run = report.campaign.latest_run
    errors = {f"{name} is damaged": "It is missing, truncated or unreadable." for name in report.damaged_files}
    if not run.completed:
        errors["the latest run completes"] = " ".join(report.run_problems)
    totals = {
        "name": "zerostep",
        "tests": str(max(len(report.entries) + len(errors), 1)),
        "failures": str(counts[FindingStatus.NEW] + counts[FindingStatus.REGRESSED]),
        "errors": str(len(errors)),
    }
    root = Element("testsuites", totals)
    suite = SubElement(
        root, "testsuite", totals, skipped=str(counts[FindingStatus.KNOWN] + counts[FindingStatus.IGNORED])
    )
    for entry in report.entries:
        _add_test_case(suite, entry)
    for name, message in errors.items():
        SubElement(SubElement(suite, "testcase", classname="zerostep", name=name), "error", message=message)
    if not report.entries and not errors:  # Jenkins treats a report without tests as a failed build.
        SubElement(suite, "testcase", classname="zerostep", name="no findings")
    if report.run_problems:
        SubElement(suite, "system-err").text = "\n".join(report.run_problems)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{escape_text(tostring(root, encoding="unicode"))}\n'


def _add_test_case(suite: Element, entry: ReportEntry) -> None:
    finding = entry.finding
    test = SubElement(suite, "testcase", classname=f"zerostep.{finding.kind}", name=f"{finding.id} {entry.title}")
    if entry.status in NEW_OR_REGRESSED:
        lines = [entry.format_command(), *(f"{name}: {value}" for name, value in entry.attributes), *finding.stack[:5]]
        if finding.mismatch:
            lines += [f"right: {finding.mismatch.expected}", f"wrong: {finding.mismatch.actual}"]
        failure = SubElement(test, "failure", type=finding.kind, message=f"{entry.status}: {entry.title}")
        failure.text = "\n".join(filter(None, lines))
    elif entry.status is not FindingStatus.FIXED:
        SubElement(test, "skipped", message=f"ignored: {entry.ignore.reason}" if entry.ignore else "known")
