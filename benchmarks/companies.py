"""Times a tax firm's lists of companies and returns over HTTP, in the web app and the API.

The first clients are created, filled and prepared through the API. The others are copies of their rows in the tables
that the lists read. Each has a year of filed returns, one return that is due, and one for the running period.
"""

import argparse
import sys
import time
from itertools import cycle, product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from benchmarks.serving import cookies_of, report, scratch_folder, served

TRADES = ("Bäckerei", "Dachbau", "Elektro", "Fahrrad", "Gärtnerei", "Kanzlei", "Praxis", "Studio", "Werkstatt", "Zoo")
NAMES = ["".join(letters) for letters in product("BDFGHKLMNPRSTW", "aeiou", ("ld", "nz", "rm", "sch", "tt"))]
PLACES = cycle(f"{trade} {name} GmbH" for name in NAMES for trade in TRADES)


def tax_numbers():
    from voran.elster.steuernummer import to_elster
    from voran.errors import Refused

    for digits in range(10**5):
        try:
            yield to_elster(f"143/123/{digits:05}", "BY")
        except Refused:
            continue


def onboard(api, count, numbers):
    """Every third has a task."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    from tests.api.world import CLIENT
    from tests.firm import statement

    rule = {"treatment": "sale-19", "purpose": "Verkauf"}
    for index in range(count):
        facts = {"name": next(PLACES), "land": "BY", "tax_number": next(numbers), "period": "month", "start": "2026-12"}
        client = api.within(api.ok("POST /companies", CLIENT | facts)["id"])
        rows = [(day, f"{119 + index}.00", "Kundin", "Verkauf") for day in ("2026-11-30", "2026-12-15", "2027-01-01")]
        rows += [("2026-12-16", "50.00", "Unbekannt")] * (index % 3 == 0)
        client.ok("POST /files", {"files": SimpleUploadedFile("konto.csv", statement(*rows))})
        client.ok("POST /rules", rule)
        client.ok("POST /returns/ustva/2026-12/prepare")


def multiply(total, numbers):
    from django.db import transaction

    from voran.core.models import Company, Membership
    from voran.filing.models import Run

    originals, owner = list(Run.objects.select_related("company")), Membership.objects.first()
    with transaction.atomic():
        for _, run in zip(range(Company.objects.count(), total), cycle(originals), strict=False):
            company = run.company
            company.pk, company.name, company.tax_number = None, next(PLACES), next(numbers)
            company.save()
            Membership.objects.create(company=company, person=owner.person, role=owner.role)
            fields = {each.attname: getattr(run, each.attname) for each in Run._meta.fields}
            fields |= {"id": None, "company_id": company.pk}
            filed = [{"period_name": f"{2026 - (n == 12)}-{n:02}", "state": "FILED"} for n in range(1, 13)]
            running = {"period_name": "2027-01", "state": "SCHEDULED", "due": "2027-02-10", "declared_data": None}
            Run.objects.bulk_create(Run(**fields | each) for each in (*filed, {}, running))


def firm(total, real):
    """Its owner in the web app, and their token."""
    from tests.api.world import api_of
    from tests.firm import Firm
    from tests.web.visitor import member_of

    own, numbers = Firm(channel="sandbox"), tax_numbers()
    api, started = api_of(own, all_companies=True), time.process_time()
    onboard(api, real, numbers)
    print(f"{1000 * (time.process_time() - started) / real:.0f} ms CPU: creating, filling and preparing one client")
    multiply(total, numbers)
    return member_of(own), api


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--companies", type=int, default=2000)
    parser.add_argument("--requests", type=int, default=40, help="for each list")
    args = parser.parse_args()
    owner, api = firm(args.companies, real=30)
    pages = range(1, 21)
    paths = [
        ("/companies/?page={}", pages),
        ("/companies/?q={}", NAMES),
        ("/companies/?need=approve&page={}", pages),
        ("/companies/?need=answer&due_by=2027-01-11&page={}", pages),
        ("/companies/?due_by=2027-01-11&page={}", pages),
        ("/c/{}/returns/ustva/2026-12/", range(2, 32)),
        ("/api/companies?offset={}00", pages),
        ("/api/companies/returns?state=READY_FOR_APPROVAL&offset={}0", pages),
        ("/api/companies/returns?period=2026-11&offset={}00", pages),
    ]
    with served(cookies_of(owner) | {"Authorization": f"Bearer {api.secret}"}) as timed:
        return report(timed, paths, args.requests)


if __name__ == "__main__":
    with scratch_folder():
        sys.exit(main())
