"""Keeping secrets out of records and reports, which CI publishes."""

import json
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

# A shorter value would be found inside ordinary words, and so be given away by the gaps.
_MIN_CHARACTERS = 4


class Redaction:
    def __init__(self) -> None:
        self._spellings: set[str] = set()

    def add(self, secrets: Iterable[str]) -> None:
        # Output is shown line by line, and a stored secret often ends with a line break.
        for secret in {part for whole in secrets for part in (whole, *map(str.strip, whole.splitlines()))}:
            if len(secret) >= _MIN_CHARACTERS:
                in_paths = (quote(secret, safe=kept) for kept in ("", "!'()*", "/:@!$&'()*+,;=[]"))
                self._spellings |= {secret, json.dumps(secret)[1:-1], quote_plus(secret), *in_paths}

    def __call__(self, text: str) -> str:
        """Call before a text is shortened, or half a secret could stay."""
        for spelling in sorted(self._spellings, key=len, reverse=True):
            text = text.replace(spelling, "***")
        return text
