"""A period of the books as postings. Each tax entry is posted on the day on which it counts."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from msgspec import Struct, structs

from voran.books.amounts import in_proportion
from voran.books.datev import tables
from voran.books.datev.postings import Posted
from voran.books.datev.tables import Tax
from voran.books.entries import fee_of
from voran.books.ledger import Basis, Books, Document, Transaction
from voran.books.tax_office import periods_named
from voran.vat.entries import Cause, Entry
from voran.vat.money import share, spread, tax_in, tax_on
from voran.vat.periods import BY_DAY, Period
from voran.vat.settings import Method
from voran.vat.treatments import TREATMENTS, Side, Timing

CUSTOMERS, SUPPLIERS = 10000, 70000
_MOST_BANKS = 89  # so many accounts follow the first bank account in both charts
_CAUSES = {
    Cause.PREPAYMENT: "Anzahlung ",
    Cause.REDUCTION: "Minderung ",
    Cause.BAD_DEBT: "Ausfall ",
    Cause.FEE: "Gebühr ",
}


class Line(Struct, frozen=True, kw_only=True):
    day: date
    source: str
    text: str
    number: str = ""
    document: Document | None = None
    cents: int = 0  # the debit of `account`
    account: int = 0
    contra: int = 0
    key: int = 0
    vat_id: str = ""
    at_once: bool = False  # under Ist: the day is already the one that counts, so no payment is waited for


class Journal:
    def __init__(self, books: Books, period: Period, chart: str) -> None:
        self._books, self._period, self._chart = books, period, chart
        self._ist = books.settings.of(period.year).method is Method.IST
        self._keys = {tax: key for key, tax in reversed(tables.keys().items())}
        # In the order of their import, so that a new account leaves the others their numbers.
        firsts = {
            key: min((row.number for row in each.transactions), default=0) for key, each in books.accounts.items()
        }
        bank = tables.export_account(chart, "bank")
        self.banks = {
            key: bank + min(index, _MOST_BANKS - 1) for index, key in enumerate(sorted(firsts, key=firsts.__getitem__))
        }
        self._taxed_fees = {each.source for each in books.entries_in(period) if each.cause is Cause.FEE}
        self.left_out: list[Entry] = []  # figures that no account stands for
        self._posted: dict[str, int] = defaultdict(int)  # of each transaction, what its entries put on its bank account

    def lines(self) -> list[Line]:
        books, period = self._books, self._period
        lines = [line for entry in books.entries_in(period) for line in self._of_entry(entry)]
        lines += [line for document in books.documents for line in self._untaxed(document)]
        lines += [
            line
            for row in books.transactions_in(period)
            if not isinstance(row, Posted)
            for line in self._of_payment(row)
        ]
        return sorted((line for line in lines if line.cents), key=BY_DAY)

    def _account(self, name: str) -> int:
        return tables.export_account(self._chart, name)

    def _about(self, source: str, day: date) -> Line:
        """What all lines of one record share."""
        if document := self._books.find_document(source):
            text = document.party.name or document.file.rpartition("/")[2] or str(document.reason or "")
            account = CUSTOMERS if document.side is Side.SALE else SUPPLIERS
            number = document.invoice.number or source
            return Line(
                day=day,
                source=source,
                text=text,
                number=number,
                document=document,
                account=account,
                at_once=self._ist and account == CUSTOMERS,
            )
        row = self._books.find_transaction(source)
        if row is None:
            return Line(
                day=day, source=source, text="Von Hand erfasst", number=source, account=self._account("unassigned")
            )
        number = row.posting.number if isinstance(row, Posted) else ""
        account = self.banks.get(row.account, self._account("unassigned"))
        return Line(
            day=day, source=source, text=f"{row.counterparty} {row.purpose}", number=number or source, account=account
        )

    def _of_entry(self, entry: Entry) -> Iterator[Line]:
        about = self._about(entry.source, entry.day)
        about = structs.replace(about, text=_CAUSES.get(entry.cause, "") + about.text)
        for line in self._of_figure(entry, about) if entry.cause is Cause.FIGURE else self._taxed(entry, about):
            if line.account == about.account:
                self._posted[entry.source] += line.cents
            yield line

    def _taxed(self, entry: Entry, about: Line) -> Iterator[Line]:
        """DATEV works the tax out from the amount. Where an invoice rounded otherwise, a second line mends that."""
        treatment = TREATMENTS[entry.treatment]
        contra, key = self._place(entry)
        line = structs.replace(about, contra=contra, key=key)
        rounding = structs.replace(about, text=f"Rundung {about.text}")
        if treatment.side is Side.SALE:
            gross = entry.net + tax_on(entry.net, treatment.rate)
            yield structs.replace(line, cents=gross, vat_id=entry.vat_id if treatment.base_kz in ("21", "41") else "")
            rest = rounding if treatment.rate else about
            other = self._account("rounding" if treatment.rate else "foreign_tax")
            yield structs.replace(rest, cents=entry.net + entry.tax - gross, contra=other)
        elif treatment.tax_on_top:
            yield structs.replace(line, cents=-entry.net)
        else:
            yield structs.replace(line, cents=-entry.net - entry.tax)
            if treatment.rate:
                missing = entry.tax - tax_in(entry.net + entry.tax, treatment.rate)
                account = self._account(f"input_tax_{treatment.rate}")
                yield structs.replace(
                    rounding, cents=missing, account=account, contra=contra if key else self._account("rounding")
                )

    def _place(self, entry: Entry) -> tuple[int, int]:
        """An automatic account where one fits; otherwise a general one, and a key."""
        automatic, treatment = tables.automatic_accounts(self._chart), TREATMENTS[entry.treatment]
        plain = Tax(entry.treatment, entry.deductible)
        if entry.cause is Cause.BAD_DEBT and treatment.timing is Timing.DEDUCTION:
            return self._account("bad_debt"), self._keys[plain]
        if entry.cause in (Cause.REDUCTION, Cause.BAD_DEBT) and (
            found := automatic.get(structs.replace(plain, cause=entry.cause))
        ):
            return found, 0
        if treatment.timing is Timing.DEDUCTION:
            return self._account("cost"), self._keys[plain]
        return automatic[plain], 0

    def _of_figure(self, entry: Entry, about: Line) -> Iterator[Line]:
        line = structs.replace(about, vat_id=entry.vat_id)
        for tax, contra in tables.automatic_accounts(self._chart).items():
            treatment = tax.treatment
            if treatment.kennzahlen == [entry.treatment] and tax == Tax(tax.name):
                if treatment.side is Side.SALE:
                    yield structs.replace(line, contra=contra, cents=entry.net + tax_on(entry.net, treatment.rate))
                    return
                if not treatment.rate:
                    yield structs.replace(line, contra=contra, cents=-entry.net)
                    return
        self.left_out.append(entry)

    def _untaxed(self, document: Document) -> Iterator[Line]:
        """The parts of a document that make no entry still belong on the customer's or supplier's account."""
        day = document.counts_from or document.invoice.supplied or document.invoice.issued
        if not (document.counts and day and day in self._period):
            return
        about, small = self._about(document.id, day), self._books.settings.is_small_business(day)
        for part in document.parts:
            treatment = TREATMENTS[part.treatment]
            if treatment.side is Side.NEUTRAL or (
                small and treatment.side is Side.PURCHASE and not treatment.tax_on_top
            ):
                euros = self._books.rates.in_euros(part.gross, document.invoice.currency, day) or 0
                usual = "unassigned" if document.side is Side.SALE else "cost"
                contra = self._account("withdrawal" if part.treatment == "private" else usual)
                yield structs.replace(about, cents=document.direction * euros, contra=contra)

    def _of_payment(self, row: Transaction) -> Iterator[Line]:
        about = self._about(row.id, row.day)
        euros, fee = self._euros(row, row.cents), self._euros(row, fee_of(row))
        rest = euros - self._posted[row.id]
        if fee and row.id not in self._taxed_fees:
            yield structs.replace(about, cents=-fee, contra=self._account("fees"), text=f"Gebühr {about.text}")
            rest += fee
        paid = self._books.paid_by.get(row.number, [])
        amounts_paid = [document.direction * payment.cents for document, payment in paid]
        if any(not row.currency == document.invoice.currency == "EUR" for document, _ in paid):
            amounts_paid = spread(rest, amounts_paid if sum(amounts_paid) else [1] * len(paid))
        for (document, _), cents in zip(paid, amounts_paid, strict=True):
            theirs = self._about(document.id, row.day)
            yield structs.replace(
                theirs,
                source=row.id,
                text=f"Zahlung {theirs.text}",
                cents=cents,
                account=about.account,
                contra=theirs.account,
            )
            rest -= cents
        verdict = row.verdict
        amounts = verdict.amounts if verdict and verdict.basis is not Basis.PROPOSED else ()
        untaxed = tuple(each for each in amounts if TREATMENTS[each[0]].timing in (Timing.NEVER, Timing.DEDUCTION))
        for name, cents in in_proportion(untaxed or (("", None),), rest):
            yield structs.replace(about, cents=cents, contra=self._account(_account_for(name, row, cents)))

    def _euros(self, row: Transaction, cents: int) -> int:
        euros = self._books.rates.in_euros(cents, row.currency, row.day)
        if euros is None and row.detail and row.detail.euro_cents and row.cents:
            return share(cents, row.detail.euro_cents, row.cents)
        return euros or 0


def _account_for(treatment: str, row: Transaction, cents: int) -> str:
    if treatment == "private":
        return "deposit" if cents > 0 else "withdrawal"
    if treatment == "tax-payment" and len(periods := periods_named(row.purpose)) == 1:
        return "office_special" if periods[0].months == 12 else "office"
    if treatment.startswith("purchase"):
        return "cost"  # without a key, since it has no invoice
    return "transfer" if treatment == "transfer" else "unassigned"
