"""Stands in for Lighthouse, without loading anything. The URL's path says how it behaves."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from reports import failed_report, noisy_values, report

url, *flags = sys.argv[1:]
output = Path(next(flag for flag in flags if flag.startswith("--output-path=")).partition("=")[2])
with Path(os.environ["STAND_IN_LOG"]).open("a") as log:
    if url.endswith("/hang"):
        # As Lighthouse starts Chrome; but this one does not close it, and ignores Ctrl-C.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        browser = subprocess.Popen(["sleep", "60"], start_new_session=True)
        profile = Path(os.environ["TMPDIR"], "lighthouse.abc")
        profile.mkdir()
        (profile / "chrome.pid").write_text(str(browser.pid))
        print(json.dumps({"processes": [os.getpid(), browser.pid], "folder": str(profile.parent)}), file=log)
    else:
        print(json.dumps({"url": url, "flags": flags}), file=log)
    calls = log.tell()

if url.endswith("/hang"):
    time.sleep(60)
elif url.endswith("/crash"):
    sys.exit("Unable to connect to Chrome\n    at launch (launcher.js:1)")
elif url.endswith("/cut"):
    output.write_text("{")
    sys.exit(1)
elif url.endswith("/missing"):
    output.write_text(json.dumps(failed_report()))
    sys.exit(1)
else:
    values = noisy_values(random.Random(calls), 0.002, lcp=2 if url.endswith("/slow") else 1)
    output.write_text(json.dumps(report(values, url=url)))
