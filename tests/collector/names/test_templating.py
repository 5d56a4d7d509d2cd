"""One table of cases, for the snippet's rule and for the collector's."""

import base64
import json
import random
import string
import subprocess
from pathlib import Path

import pytest

from rumline_collector.formats.names import Names
from rumline_core.settings import Settings
from testkit.shared import ROOT

pytestmark = pytest.mark.slow


def lines(name):
    text = (Path(__file__).parent / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


CASES = {row[0]: row[-1] for row in (line.split("\t") for line in lines("cases.tsv"))}


def in_collector(paths):
    names = Names(Settings())
    return [names.name("app", path) for path in paths]


def in_snippet(paths):
    def run(*command, given):
        return subprocess.run(
            command, input=given, cwd=ROOT / "js-snippet", capture_output=True, check=True
        ).stdout

    source = f"""
        import {{ pathName }} from "./src/names";
        globalThis.window = globalThis;
        console.log(JSON.stringify({json.dumps(list(paths))}.map((path) => pathName(path))));
    """
    script = run("node_modules/.bin/esbuild", "--bundle", "--loader=ts", given=source.encode())
    return json.loads(run("node", "-", given=script))


def in_both(paths):
    return in_collector(in_snippet(paths))


@pytest.mark.parametrize("names", [in_collector, in_snippet, in_both])
def test_the_table_of_cases(names):
    assert dict(zip(CASES, names(CASES), strict=True)) == CASES


@pytest.mark.parametrize("names", [in_collector, in_snippet])
def test_ordinary_paths_of_real_sites_stay(names):
    paths = lines("ordinary-paths.txt")
    assert len(paths) >= 200
    assert names(paths) == paths


@pytest.mark.parametrize("names", [in_collector, in_snippet])
def test_at_most_2_of_1000_random_tokens_of_each_kind_stay(names):
    dice = random.Random(1)

    def drawn(alphabet, length):
        return "".join(dice.choices(alphabet, k=length))

    def encoded(count):
        return base64.urlsafe_b64encode(dice.randbytes(count)).decode().rstrip("=")

    kinds = {
        "nanoid": lambda: drawn(string.ascii_letters + string.digits + "_-", 21),
        "32 bytes": lambda: encoded(32),
        "signed": lambda: f"{encoded(3)}:{encoded(4)}:{encoded(20)}",
        "base62": lambda: drawn(string.ascii_letters + string.digits, 20),
        "base36": lambda: drawn(string.ascii_lowercase + string.digits, 32),
        "ULID": lambda: drawn("0123456789ABCDEFGHJKMNPQRSTVWXYZ", 26),
    }
    for kind, token in kinds.items():
        stored = set(names([f"/t/{token()}" for _ in range(1000)])) - {"/t/:id"}
        assert len(stored) <= 2, kind


def test_both_agree_on_generated_paths():
    pieces = [
        *("inbox", "v2", "12", "0", "48213", "-", "_", ".", ".js", ".html", "main-", "=", ":", "Kq", "X"),
        *("deadbeef", "abc12345", "DEADBEE1", "ann@x.org", "a%40b", ";s=1", "#", "#/", "#!/", "%0A"),
        *("550e8400-e29b-41d4-a716-446655440000", "internationalization", "x9Kq2LmN8pQr4StU", "top-10-tips"),
        *("%20", "%2F", "%3f", "%23", "%25", "%2541", "%31", "%", "%zz", "%C3%A9", "%C3", "%ED%A0%80"),
        *("%C0%80", "é", "٣", "\u212a", "日本", ":id", "/", "/", "/", "/", "/"),
    ]
    dice = random.Random(3)
    paths = ["/a/" + "".join(dice.choices(pieces, k=dice.randint(0, 4))) for _ in range(5000)]
    names = in_snippet(paths)
    assert 1000 < sum(":id" in name for name in names) < 4000
    assert in_collector(paths) == names


@pytest.mark.parametrize("path", ["/docs" * 60, "/" + "word-" * 60, "/a" * 20_000, "/" + "é" * 300])
def test_a_long_path_is_shortened(path):
    assert in_collector([path]) == in_both([path]) == [path[:199] + "…"]
