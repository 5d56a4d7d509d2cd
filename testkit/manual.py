"""The pages of the manual, and the examples in them."""

import re
import shlex
from itertools import takewhile

from testkit.shared import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(page):
    """The words of each `rumline` or `curl` command in a block of shell, up to any pipe or redirection."""
    for text in blocks(page, "(?:sh|console)"):
        # A command ends with its line, unless a backslash or an open quote carries it on.
        for line in re.findall(r"(?m)^ *(?:\$ )?((?:rumline|curl) (?:\\\n|'[^']*'|[^\n#])*)", text):
            words = shlex.shlex(line.replace("\\\n", " "), posix=True, punctuation_chars=True)
            words.whitespace_split = True
            yield list(takewhile(lambda word: word[0] not in "|>&;", words))
