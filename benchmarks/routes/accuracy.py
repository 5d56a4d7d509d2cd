"""How many kinds of wait get the right time and outcome, in real browsers with real input.

python -m benchmarks.routes.accuracy [--sets SET ...] [--browsers BROWSER ...] [--only CASE ...]

Each case has a tab of its own, unless --together N lets several overlap, which is quicker and less exact.
"""

import argparse
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from testkit.snippet.browsers import COMMANDS, Browser
from testkit.snippet.routes import cases as routes
from testkit.snippet.waits import cases as waits

LATE_S = 1


class CaseSet(NamedTuple):
    cases: list[Any]
    play: Callable[[Browser, list[Any]], list[Any]]


def _waits(file: str, kind: str, script_delay_s: float = 0) -> CaseSet:
    return CaseSet(waits.read_cases(file), partial(waits.play, kind=kind, script_delay_s=script_delay_s))


SETS = {
    "loads": _waits("loads.json", "load"),
    "late-loads": _waits("loads.json", "load", LATE_S),
    "harder-loads": _waits("harder-loads.toml", "load"),
    "harder-late-loads": _waits("harder-loads.toml", "load", LATE_S),
    "interactions": _waits("interactions.json", "interaction"),
    "harder-interactions": _waits("harder-interactions.toml", "interaction"),
    "routes": CaseSet(routes.read_cases("cases.json"), routes.play),
    "harder-routes": CaseSet(routes.read_cases("harder.json"), routes.play),
    "frameworks": CaseSet(routes.read_cases("frameworks.toml"), routes.play),
}


def score(name: str, arguments: argparse.Namespace) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        profiles = Path(directory, "plain"), Path(directory, "compositing")
        for profile in profiles:
            profile.mkdir()
        with closing(Browser(name, profiles[0], on_screen=True)) as browser:
            for title in arguments.sets:
                cases, play = SETS[title]
                cases = [case for case in cases if not arguments.only or case.name in arguments.only]
                apart = [case for case in cases if (name, case.name) == ("webkit", "view-transition")]
                cases = [case for case in cases if case not in apart]
                results = []
                for first in range(0, len(cases), arguments.together):
                    results += play(browser, cases[first : first + arguments.together])
                if apart:
                    with closing(Browser(name, profiles[1], compositing=True)) as compositing:
                        results += play(compositing, apart)
                print(f"{name}, {title}: {sum(result.right for result in results)} of {len(results)} right")
                for result in results:
                    if arguments.only or not result.right:
                        print(f"  {result}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--browsers", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--together", type=int, default=1)
    parser.add_argument("--only", nargs="+")
    arguments = parser.parse_args()
    for name in arguments.browsers:
        score(name, arguments)


if __name__ == "__main__":
    main()
