"""Kills the application, the gateway and the ERiC process in the middle of sends, and audits each trial.

From the project's root, on Linux with a C compiler: python -m benchmarks.kills --kills 1000
"""

import argparse
import sys
from pathlib import Path

from benchmarks.histories import scratch


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="of processes that were still running")
    arguments, trials, wrong, kills = parser.parse_args(), 0, 0, 0
    with scratch() as folder:
        from tests.simulation.auditor import Violation
        from tests.simulation.kills import range_in

        with range_in(Path(folder) / "range") as shooting:
            while kills < arguments.kills:
                try:
                    shooting.trial(trials)
                except Violation as violation:
                    wrong += 1
                    print(f"seed {trials}: {violation}", flush=True)
                trials += 1
                kills = sum(count for what, count in shooting.seen.items() if what.startswith("kills"))
    for what, count in sorted(shooting.seen.items()):
        print(f"{count:8} {what}")
    print(f"{trials - wrong} of {trials} trials end right, with {kills} kills")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
