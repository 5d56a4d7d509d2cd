"""A report's cases as JUnit XML."""

from collections import Counter
from xml.etree import ElementTree

from rumline_core.reports.model import Report
from rumline_core.text import printable


def render_junit(report: Report) -> str:
    outcomes = Counter(case.outcome for case in report.cases)
    title = _legal(report.title)
    totals = {
        "name": title,
        "tests": str(len(report.cases)),
        "failures": str(outcomes["failure"]),
        "errors": str(outcomes["error"]),
        "skipped": str(outcomes["skipped"]),
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    names: Counter[str] = Counter()
    for case in report.cases:
        # GitLab shows only the first of several cases that share a name.
        names[case.name] += 1
        name = case.name if names[case.name] == 1 else f"{case.name} ({names[case.name]})"
        element = ElementTree.SubElement(suite, "testcase", classname=title, name=_legal(name))
        message = _legal(case.message)
        if case.outcome != "passed":
            ElementTree.SubElement(element, case.outcome, message=message).text = message
        elif message:
            ElementTree.SubElement(element, "system-out").text = message
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _legal(text: str) -> str:
    """XML 1.0 cannot hold control characters or these two, even escaped."""
    return printable(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
