"""Each posting once, as a transaction, however many batches hold it."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from msgspec import structs

from voran.books.concerns import Concern
from voran.books.datev import meaning
from voran.books.datev.charts import charts_of
from voran.books.datev.meaning import Reading
from voran.books.datev.tables import Tax
from voran.books.ledger import Books, NumberedBatch, Transaction
from voran.books.numbers import squeezed
from voran.readers.records import Posting
from voran.vat.periods import BY_DAY

ACCOUNT = "DATEV"


class Posted(Transaction, array_like=True, gc=False, kw_only=True):
    """Its `cents` are the debit of the outer account, so a sale is positive and a purchase negative."""

    posting: Posting
    reading: Reading
    euros: int = 0
    parts: tuple[tuple[Tax | None, int], ...] = ()  # its euros by tax, after any booking; None is an unknown tax
    vat_id: str = ""

    @property
    def invoice_number(self) -> str:
        return squeezed(self.posting.number)

    @property
    def outer_account(self) -> int:
        return self.posting.contra if self.reading.swapped else self.posting.account

    @property
    def inner_account(self) -> int:
        return self.posting.account if self.reading.swapped else self.posting.contra

    @property
    def is_reversal(self) -> bool:
        return self.posting.reversal or self.reading.reversal

    @property
    def days(self) -> set[date]:
        """Any of these may be the one that puts it into a return."""
        return {day for day in (self.day, self.posting.supplied, self.posting.tax_day) if day}

    def flag(self, concern: Concern | None) -> None:
        """It keeps the first concern that blocks."""
        if concern and self.verdict and not (self.verdict.concern and self.verdict.concern.blocking):
            command = concern.command or f"voran book {self.id} TREATMENT"
            self.verdict = structs.replace(self.verdict, concern=structs.replace(concern, command=command))


def identities(numbered: NumberedBatch) -> Iterator[tuple[object, int]]:
    """Equal for a posting and its repetition in another export. Two rows of one batch are always two postings."""
    seen: Counter[object] = Counter()
    scale = 10 ** (10 - min(numbered.batch.account_length, 10))
    for each in numbered.batch.postings:
        accounts = (each.account * scale, each.contra * scale)
        facts = (
            (each.day, each.supplied, each.tax_day, each.currency, each.skonto, each.reversal),
            (accounts, each.cents) if each.account < each.contra else (accounts[::-1], -each.cents),
            (each.key.lstrip("0"), each.case_13b, each.method, squeezed(each.number) or squeezed(each.text)),
        )
        seen[facts] += 1
        yield facts, seen[facts]


def gather(books: Books) -> list[Posted]:
    """By day. They are known by their numbers from here on, so that a person's booking finds them."""
    distinct: dict[object, Posted] = {}
    for numbered, chart in zip(books.batches, charts_of([each.batch for each in books.batches]), strict=True):
        postings = enumerate(numbered.batch.postings, numbered.first)
        for (number, posting), identity in zip(postings, identities(numbered), strict=True):
            if identity not in distinct:
                distinct[identity] = _posted(numbered, chart, number, posting)
            books.repeats[number] = distinct[identity]
    return sorted(sorted(distinct.values(), key=lambda each: (each.sha256, each.line)), key=BY_DAY)


def _posted(numbered: NumberedBatch, chart: str, number: int, posting: Posting) -> Posted:
    length = numbered.batch.account_length
    reading = meaning.read(chart, length, posting.account, posting.contra, posting.key, posting.case_13b)
    return Posted(
        line=posting.line,
        day=posting.day,
        cents=-posting.cents if reading.swapped else posting.cents,
        currency=posting.currency,
        counterparty=posting.text,
        purpose=posting.number,
        number=number,
        sha256=numbered.sha256,
        account=ACCOUNT,
        posting=posting,
        reading=reading,
    )
