"""Times importing e-invoices and matching them to their payments. Run as `python -m benchmarks.matching`.

Each shape goes through the real `voran import` and `voran prepare`, at two sizes. The company is on Ist, so Kz 81
is right only if every payment has found its invoice.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from msgspec import structs

from benchmarks.bank_rows import firm_named
from tests.invoices import CUSTOMER, OWN, invoice_xml

INIT = ("--name", OWN.name, "--street", "Hafenweg 4", "--postcode", "80331", "--city", "München", "--land", "BY")
TAXES = ("--tax-number", OWN.tax_number, "--vat-id", OWN.vat_id, "--method", "ist", "--period", "quarter")


# Each gives an invoice's customer, its net in euros and its payment's purpose.
SHAPES = {
    "numbers in the purpose": lambda index: (firm_named(index % 500), 100 + index % 7, f"Rechnung RE-2026-{index:05}"),
    "many parties, one amount": lambda index: (firm_named(index), 100, "Vielen Dank"),
    "one party, many amounts": lambda index: (firm_named(0), 100 + index, "Vielen Dank"),
}


def voran(*args):
    done = subprocess.run([sys.executable, "-m", "voran", *map(str, args), "--json"], capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"voran {args[0]} ended with {done.returncode}: {(done.stderr or done.stdout).decode()[:1000]}")
    return json.loads(done.stdout)


def statement(rows):
    lines = (f"{OWN.ibans[0]};{day};{amount.replace('.', ',')};{name};{purpose}" for day, amount, name, purpose in rows)
    return "\n".join(["Auftragskonto;Buchungstag;Betrag;Beguenstigter/Zahlungspflichtiger;Verwendungszweck", *lines])


def write_business(folder, shape, count):
    """Returns the Kz 81 that it must give."""
    chance, rows, total = random.Random(1), [], 0
    for index in range(count):
        name, net, purpose = shape(index)
        issued = date(2026, 7, 1) + timedelta(index * 60 // count)
        buyer = structs.replace(CUSTOMER, name=name, vat_id="", ibans=())
        (folder / f"{index}.xml").write_bytes(invoice_xml(f"RE-2026-{index:05}", issued, [(net, 19)], buyer=buyer))
        # Banks cut names and write them in capitals.
        rows.append((str(issued + timedelta(chance.randrange(32))), f"{net * 1.19:.2f}", name[:27].upper(), purpose))
        total += net
    charges = [(day, "-1.00", "", "Kontoführung") for day in ("2026-06-30", "2026-10-01")]
    (folder / "bank.csv").write_text(statement(sorted(rows + charges)), encoding="utf-8")
    return total


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(shape, count):
    """Seconds on the clock, and of processor time."""
    with tempfile.TemporaryDirectory() as scratch:
        inbox = Path(scratch) / "inbox"
        inbox.mkdir()
        expected = write_business(inbox, shape, count)
        os.environ["VORAN_HOME"] = f"{scratch}/home"
        voran("init", *INIT, *TAXES, "--start", "2026-07", "--iban", OWN.ibans[0])
        start, used = time.perf_counter(), processor_seconds()
        voran("import", inbox)
        run = voran("prepare", "2026-Q3")
        if run["kennzahlen"]["81"] != str(expected):
            sys.exit(f"Kz 81 is {run['kennzahlen']['81']}, not {expected}")
        return time.perf_counter() - start, processor_seconds() - used


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--invoices", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=20, help="the most that passes")
    args = parser.parse_args()
    slowest = 0
    for name, shape in SHAPES.items():
        (small, small_cpu), (large, large_cpu) = (measure(shape, each) for each in (args.invoices // 10, args.invoices))
        print(
            f"{name}: {args.invoices // 10} in {small:.1f} s, {args.invoices} in {large:.1f} s; "
            f"processor {small_cpu:.1f} s and {large_cpu:.1f} s, {large_cpu / small_cpu:.1f} times as long",
            flush=True,
        )
        slowest = max(slowest, large)
    return int(slowest > args.seconds)


if __name__ == "__main__":
    sys.exit(main())
