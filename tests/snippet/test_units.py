"""The unit tests of the script's pure parts, which are in js-snippet/test."""

import subprocess

from testkit.snippet.site import PACKAGE


def test_the_pure_parts():
    node = subprocess.run(["npm", "--silent", "test"], cwd=PACKAGE, capture_output=True, text=True)
    assert node.returncode == 0, node.stdout + node.stderr
