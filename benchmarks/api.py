"""Times every list of the REST API over HTTP, with 100,000 transactions in the company.

Each search uses other words, so that no remembered result answers it. The first request after a change to the books
works them out again, and is shown apart.
"""

import argparse
import gc
import json
import os
import random
import sys
import tempfile
import time
from datetime import date, timedelta
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).parents[1]))
LIMIT_MS = 100
RETURN = "/returns/ustva/2026-Q3"


def company(transactions, documents):
    from tests.firm import Firm, statement
    from tests.invoices import OWN, invoice_xml
    from voran.books import answers, standing
    from voran.books.decisions import Booking, Rule
    from voran.books.intake import take_in

    firm, chance = Firm(start="2026-01"), random.Random(1)
    days = [str(date(2026, 1, 1) + timedelta(each * 365 // transactions)) for each in range(transactions)]
    rows = [
        (day, f"{chance.randrange(500, 50000) / 100:.2f}", f"Kunde {chance.randrange(5000)}", f"Bestellung {index}")
        if index % 10
        else (day, f"-{chance.randrange(50000, 90000) / 100:.2f}", f"Lieferant {chance.randrange(200)}", "Einkauf")
        for index, day in enumerate(days)
    ]
    invoices = [
        (f"{each}.xml", invoice_xml(f"E-{each}", chance.choice(days), ((f"{1000 + each}.00", 19),), buyer=OWN))
        for each in range(documents)
    ]
    take_in(firm.access, [("konto.csv", statement(*rows)), *invoices])
    standing.add_rule(firm.access, Rule(amounts=(("sale-19", None),), purpose="Bestellung"))
    paid = (Booking(subject=f"T{each}", amounts=(("no-vat", None),)) for each in range(1, min(transactions, 5000), 10))
    answers.book(firm.access, *paid)
    firm.prepare("2026-Q3")
    return firm


def paths(transactions):
    """Each with the values that fill its gap in turn."""
    from voran.api.urls import api
    from voran.vat.treatments import TREATMENTS

    numbers = [str(each) for each in random.Random(2).sample(range(1, transactions), 200)]
    for path, operations in api.get_openapi_schema(path_prefix="/")["paths"].items():
        if "Page_" in json.dumps(operations.get("get", {})):
            yield path.replace("{id}", "T{}"), numbers
    yield "/transactions?offset={}", numbers
    yield "/transactions?text=kunde+{}", numbers
    yield "/transactions?period=2026-Q3&open=true&text={}", numbers
    yield "/transactions?treatment=sale-19&text={}", numbers
    yield "/transactions?treatment={}", list(TREATMENTS)
    yield "/documents?unpaid=true&text={}", numbers
    yield RETURN, numbers
    yield RETURN + "/kennzahlen/81?offset={}", [str(int(each) // 10) for each in numbers]
    yield "/years/2026", numbers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transactions", type=int, default=100_000)
    parser.add_argument("--documents", type=int, default=2000)
    parser.add_argument("--requests", type=int, default=40, help="for each list")
    args = parser.parse_args()
    gc.set_threshold(200_000, 20, 20)  # as the command sets it
    from voran.core.database import open_database

    open_database(create=True, settings="voran.web.settings")
    from tests.api.world import api_of
    from voran.books import store
    from voran.web.server import listening

    headers = {"Authorization": f"Bearer {api_of(company(args.transactions, args.documents)).secret}"}
    with listening("127.0.0.1", 0) as (address, serve):
        Thread(target=serve, daemon=True).start()
        connection = HTTPConnection(urlsplit(address).netloc)

        def timed(path):
            wall, cpu = time.perf_counter(), time.process_time()
            connection.request("GET", f"/api{path}", headers=headers)
            response = connection.getresponse()
            if (body := response.read()) and response.status != 200:
                sys.exit(f"{path}: {body[:200]}")
            return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)

        timed("/me")
        store._cache.clear()
        print("{:.0f} ms wall, {:.0f} ms CPU: the first request after a change".format(*timed("/transactions")))
        print("p95 wall   p95 CPU")
        slowest = 0
        for path, values in list(paths(args.transactions)):
            times = [timed(path.format(values[each % len(values)])) for each in range(args.requests)]
            wall, cpu = (sorted(column)[(len(column) * 95 - 1) // 100] for column in zip(*times, strict=True))
            slowest = max(slowest, wall)
            print(f"{wall:5.0f} ms  {cpu:5.0f} ms  {path}", flush=True)
    print(f"The slowest list takes {slowest:.0f} ms at the 95th percentile; the limit is {LIMIT_MS} ms.")
    return int(slowest >= LIMIT_MS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VORAN_HOME"] = folder
        os.environ.pop("VORAN_DATABASE_URL", None)
        sys.exit(main())
