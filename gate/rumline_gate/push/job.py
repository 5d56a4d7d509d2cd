"""What the CI job's variables say of it, on GitHub Actions and GitLab CI."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from rumline_core.ci_results import LINK_LENGTH, LINK_PATTERN


@dataclass(frozen=True)
class CiJob:
    commit: str | None
    branch: str | None
    link: str | None
    attempt: str | None
    pull_request: bool


def current_job(variables: Mapping[str, str]) -> CiJob:
    def first(*names: str) -> str | None:
        return next(filter(None, map(variables.get, names)), None)

    github = [variables.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID")]
    link = "{}/{}/actions/runs/{}".format(*github) if all(github) else first("CI_JOB_URL")
    usable = link and len(link) <= LINK_LENGTH and re.fullmatch(LINK_PATTERN, link)
    event = variables.get("GITHUB_EVENT_NAME", "")
    return CiJob(
        commit=first("GITHUB_SHA", "CI_COMMIT_SHA"),
        branch=first("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME"),
        link=link if usable else None,
        attempt=first("GITHUB_RUN_ATTEMPT"),
        pull_request=event.startswith(("pull_request", "merge_group"))
        or bool(first("CI_MERGE_REQUEST_IID", "CI_EXTERNAL_PULL_REQUEST_IID")),
    )
