"""CPU seconds that the proposers add to `prepare`, for a growing number of rows."""

import os
import random
import string
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))


def rows(count, parties):
    chance = random.Random(1)

    def word():
        return "".join(chance.choices(string.ascii_lowercase, k=8))

    names = [f"{word()} {word()}{chance.choice(['', ' Inc.'])}" for _ in range(parties)]
    for index in range(count):
        day = f"2026-{7 + index * 3 // count:02}-{1 + index % 28:02}"
        yield (
            day,
            f"-{chance.randrange(300, 900)}.00",
            names[index % parties],
            f"Auftrag {index} {names[index % parties][:5]}",
        )


def seconds(firm):
    from tests.firm import Q3
    from voran.books.proposing import propose

    _ = firm.books  # `prepare` works them out anyway
    started = time.process_time()
    propose(firm.access, Q3)
    return f"{time.process_time() - started:.2f}"


def main():
    from voran.core.database import open_database

    open_database(create=True)
    from tests.firm import Firm
    from voran.books import answers
    from voran.books.decisions import Booking, Rule

    print("rows\tparties\tfirst\tsecond\tnothing open")
    for count, parties in ((10_000, 200), (100_000, 200), (10_000, 10_000), (100_000, 100_000)):
        firm = Firm()
        firm.bank(*rows(count, parties))
        answers.book(
            firm.access, *(Booking(subject=f"T{number}", amounts=(("no-vat", None),)) for number in range(1, 100))
        )
        times = [seconds(firm), seconds(firm)]
        answers.decide(firm.access, Rule(amounts=(("no-vat", None),), purpose="Auftrag"))
        print(count, parties, *times, seconds(firm), sep="\t")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("VORAN_DATABASE_URL", None)
        os.environ["VORAN_HOME"] = folder
        main()
