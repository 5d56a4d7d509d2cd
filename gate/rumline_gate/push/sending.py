"""Pushing a result. It comes after the verdict and the reports, and cannot change them."""

import hashlib
import os
import time
from collections.abc import Mapping
from typing import Any

import orjson

from rumline_core.admin_client import AdminClient
from rumline_core.ci_results import (
    DEFAULT_SUITE,
    HEADLINE_LENGTH,
    LABEL_LENGTH,
    MAX_ITEMS,
    NO_APP,
    PATH,
    CiResult,
    Tool,
)
from rumline_core.errors import InputError, NotMeasuredError, RumlineError
from rumline_core.text import printable, quoted
from rumline_gate.push.findings import FINDINGS, fitted
from rumline_gate.push.job import CiJob, current_job

PAUSES_S = (0.5, 2.0)
# A server that refuses at once may be restarting. One that kept us waiting is not asked again.
_RETRY_WITHIN_S = 15


def check_target(url: str, app: str | None, suite: str | None) -> None:
    AdminClient(url)
    for flag, label in (("--push-app", app), ("--push-suite", suite)):
        if label and (len(label) > LABEL_LENGTH or printable(label) != label):
            raise InputError(f"{flag} takes up to {LABEL_LENGTH} printable characters, not {quoted(label)}")


def push_result(
    url: str, app: str | None, suite: str | None, tool: Tool, document: Mapping[str, Any], headline: str
) -> str:
    """Says what became of it."""
    try:
        client = AdminClient(url)
        result = _result(app, suite, tool, document, headline, current_job(os.environ))
        new = _post(client, result)["new"]
    except Exception as error:  # whatever it is, the exit code must remain the verdict's
        return f"the result was not pushed: {error if isinstance(error, RumlineError) else repr(error)}"
    return f"pushed the result to {client.url}" if new else f"{client.url} has this result already"


def _result(
    app: str | None, suite: str | None, tool: Tool, document: Mapping[str, Any], headline: str, job: CiJob
) -> CiResult:
    findings = FINDINGS[tool](document)
    whole = orjson.dumps([document, job.attempt], option=orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY)
    commit = findings.commit or job.commit
    return CiResult(
        format=1,
        tool=tool,
        app=app or NO_APP,
        suite=suite or DEFAULT_SUITE,
        headline=fitted(headline, HEADLINE_LENGTH),
        verdict=findings.verdict,
        figures=tuple(findings.figures[:MAX_ITEMS]),
        open_regressions=None if findings.regressions is None else len(findings.regressions),
        regressions=tuple((findings.regressions or ())[:MAX_ITEMS]),
        commit=commit and fitted(commit),
        branch=job.branch and fitted(job.branch),
        link=job.link,
        pull_request=job.pull_request,
        fingerprint=hashlib.sha256(whole).hexdigest()[:32],
    )


def _post(client: AdminClient, result: CiResult) -> Any:
    began_s = time.monotonic()
    for pause_s in PAUSES_S:
        try:
            return client.post(PATH, result.model_dump())
        except NotMeasuredError:
            if time.monotonic() - began_s > _RETRY_WITHIN_S:
                raise
        time.sleep(pause_s)
    return client.post(PATH, result.model_dump())
