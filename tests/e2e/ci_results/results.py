"""A result of each tool, in format 1. These must be accepted, and keep their ids, for ever."""

RESULTS = {
    "gate": {
        "format": 1,
        "tool": "gate",
        "headline": "FAIL: inbox lcp is 21% slower",
        "verdict": "fail",
        "figures": [
            {"kind": "gate_change", "subject": "inbox/lcp", "value": 0.21, "low": 0.15, "high": 0.27}
        ],
        "commit": "7199ca292bee7199ca292bee7199ca292bee7199",
        "branch": "main",
        "link": "https://ci.example.com/jobs/1",
        "pull_request": False,
        "fingerprint": "1",
    },
    "lighthouse": {
        "format": 1,
        "tool": "lighthouse",
        "headline": "PASS: -0.5 points",
        "verdict": "pass",
        "figures": [
            {"kind": "lighthouse_score", "subject": "/", "value": 91, "low": 89.5, "high": 92},
            {"kind": "lighthouse_difference", "subject": "/", "value": -0.5, "low": -2, "high": 1},
        ],
    },
    "score": {
        "format": 1,
        "tool": "score",
        "headline": "Build b scores 0.6505",
        "figures": [{"kind": "build_score", "subject": "linux", "value": 0.6505}],
    },
    "changes": {
        "format": 1,
        "tool": "changes",
        "suite": "nightly",
        "headline": "No new regression",
        "verdict": "pass",
        "open_regressions": 1,
        "regressions": [{"series": "startup", "commit": "4f52e48", "change": 0.12}],
    },
}
