"""How many kinds of route change get the right time and outcome, each with a real click in a tab of its own.

python -m benchmarks.routes.accuracy [--files FILE ...] [--browsers BROWSER ...]
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from testkit.snippet.browsers import COMMANDS, Browser
from testkit.snippet.routes.cases import play, read_cases


def score(name: str, files: list[str]) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        profiles = Path(directory, "plain"), Path(directory, "compositing")
        for profile in profiles:
            profile.mkdir()
        with closing(Browser(name, profiles[0], on_screen=True)) as browser:
            for file in files:
                results = []
                for case in read_cases(file):
                    if (name, case.name) == ("webkit", "view-transition"):
                        with closing(Browser(name, profiles[1], compositing=True)) as compositing:
                            results.append(play(compositing, case))
                    else:
                        results.append(play(browser, case))
                timed = [result for result in results if result.case.outcome in ("ok", "error")]
                times = sum(result.right_time for result in timed)
                outcomes = sum(result.right_outcome for result in results)
                lines = [
                    f"{name}, {file}: right time in {times} of {len(timed)},"
                    f" right outcome in {outcomes} of {len(results)}",
                    *(
                        f"  {result}"
                        for result in results
                        if not result.right or (result in timed and not result.right_time)
                    ),
                ]
                print("\n".join(lines), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", nargs="+", default=["cases.json", "harder.json", "frameworks.toml"])
    parser.add_argument("--browsers", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    arguments = parser.parse_args()
    # The browsers mostly wait, and each has a screen of its own.
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: score(name, arguments.files), arguments.browsers))


if __name__ == "__main__":
    main()
