"""Open items: an invoice with its payments, which Belegfeld 1 links. Skonto and Ist need them."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from voran.books.concerns import BlockerType, Concern
from voran.books.datev.entries import day_of, entries_of, method_of, waits_for_payment
from voran.books.datev.postings import Posted
from voran.books.datev.tables import NO_TAX, Tax, Use
from voran.books.ledger import Basis, Books
from voran.text import Money, say
from voran.vat.entries import Cause, Entry
from voran.vat.money import share, spread
from voran.vat.settings import Method
from voran.vat.treatments import Side

PARTIES = (Use.RECEIVABLE, Use.PAYABLE)
_ROUNDING = 2  # cents
_LOWERS = (Cause.REDUCTION, Cause.BAD_DEBT)
_Amounts = dict[Tax | None, int]  # debits of the customer's or supplier's account


@dataclass
class _Item:
    method: Method
    first: Posted
    total: int = 0
    coming: deque[Posted] = field(default_factory=deque)  # its invoices and credit notes that are not yet in `open`
    billed: _Amounts = field(default_factory=lambda: defaultdict(int))
    open: _Amounts = field(default_factory=lambda: defaultdict(int))

    def take_next(self) -> None:
        for tax, euros in self.coming.popleft().parts:
            if (tax and tax.cause) is not Cause.BAD_DEBT:  # money that comes after all still counts
                plain = tax and Tax(tax.name, tax.deductible, at_once=tax.at_once, foreign_rate=tax.foreign_rate)
                self.open[plain] += euros
                self.billed[plain] += 0 if tax and tax.cause is Cause.REDUCTION else euros


def is_payment(posted: Posted) -> bool:
    return posted.reading.outer.use is Use.MONEY and posted.reading.inner.use in PARTIES


def _sets_off(posted: Posted) -> bool:
    """A customer's debt is settled with something other than money, such as a fee that they kept."""
    reading = posted.reading
    other = (reading.outer.use, reading.inner.use)
    if set(other) == set(PARTIES):
        return True
    purchase = reading.inner.use in (Use.COST, Use.BALANCE) or reading.inner.tax.treatment.side is Side.PURCHASE
    sale = any(tax is None or tax.cause in _LOWERS or tax.treatment.side is Side.SALE for tax, _ in posted.parts)
    return other[0] is Use.RECEIVABLE and purchase and not sale and (posted.euros < 0) != posted.is_reversal


class OpenItems:
    def __init__(self, books: Books, postings: list[Posted]) -> None:
        self._books = books
        self._items: dict[tuple[int, str], _Item] = {}
        self._by_number: dict[str, list[_Item]] = defaultdict(list)
        self._of: dict[int, _Item] = {}
        self._by_amount: dict[tuple[int, int], deque[_Item]] = defaultdict(deque)
        for posted in postings:
            reading = posted.reading
            if (
                reading.outer.use in PARTIES
                and reading.inner.use not in (*PARTIES, Use.OPENING)
                and not _sets_off(posted)
            ):
                self._add(posted)
        for (account, _), item in self._items.items():
            self._by_amount[account, item.total].append(item)

    def _add(self, posted: Posted) -> None:
        key = (posted.outer_account, posted.invoice_number or f"#{posted.number}")
        if key not in self._items:
            self._items[key] = _Item(method_of(self._books, posted), posted)
            if posted.reading.outer.use is Use.RECEIVABLE:
                self._by_number[key[1]].append(self._items[key])
        item = self._of[posted.number] = self._items[key]
        item.coming.append(posted)
        item.total += posted.euros
        posted.vat_id = posted.vat_id or item.first.vat_id

    def entries(self, posted: Posted) -> Iterator[Entry]:
        """Call it for each posting, in the order of their days."""
        if is_payment(posted):
            yield from self._of_payment(posted, posted.inner_account, posted.reading.inner.use, posted.euros)
            return
        item = self._of.get(posted.number)
        method = item.method if item else method_of(self._books, posted)
        for tax, euros in posted.parts:
            if tax and not (item and waits_for_payment(tax, method)):
                yield from entries_of(self._books, posted, tax, euros, day_of(posted, tax, method), tax.cause)
        if _sets_off(posted):
            outer = posted.reading.outer.use is Use.RECEIVABLE
            account, paid = (posted.outer_account, -posted.euros) if outer else (posted.inner_account, posted.euros)
            yield from self._settle(
                posted, self._item_for(posted, account, Use.RECEIVABLE, paid), Use.RECEIVABLE, paid, 0
            )

    def method_for(self, posted: Posted) -> Method:
        return self._of[posted.number].method if posted.number in self._of else method_of(self._books, posted)

    def _of_payment(self, posted: Posted, account: int, use: Use, paid: int) -> Iterator[Entry]:
        skonto = share(abs(posted.posting.skonto), paid, abs(posted.cents)) if posted.cents else 0
        item = self._item_for(posted, account, use, paid + skonto)
        booked = posted.verdict is not None and posted.verdict.basis is Basis.PERSON
        named = {tax: euros for tax, euros in posted.parts if tax and (booked or tax != NO_TAX)}
        method = item.method if item else method_of(self._books, posted)
        if not named or (item and not booked and not (skonto and len(item.billed) > 1)):
            yield from self._settle(posted, item, use, paid, skonto)
            return
        if item:
            self._advance(item, posted, paid + skonto)
            _take(item, paid + skonto)
        # A key or a booking on a payment names the tax of the invoice that it pays.
        day = posted.posting.tax_day or posted.day
        if not paid:
            return
        for (tax, euros), lost in zip(named.items(), spread(skonto, list(named.values())), strict=True):
            if waits_for_payment(tax, method) or (booked and not skonto):
                yield from entries_of(self._books, posted, tax, euros, day, Cause.PAYMENT)
            else:
                yield from entries_of(self._books, posted, tax, -lost, day, Cause.REDUCTION)

    def _item_for(self, posted: Posted, account: int, use: Use, cents: int) -> _Item | None:
        """By account and number. With the exact amount, one of the two is enough."""
        if item := self._items.get((account, posted.invoice_number)):
            return item
        if posted.invoice_number:
            namesakes = self._by_number.get(posted.invoice_number, []) if use is Use.RECEIVABLE else []
            return namesakes[0] if len(namesakes) == 1 and namesakes[0].total == cents else None
        alike = self._by_amount.get((account, cents), deque())
        while alike and not alike[0].coming and not any(alike[0].open.values()):
            alike.popleft()
        sure = len(alike) == 1 or (1 < len(alike) < 100 and len({each.first.parts for each in alike}) == 1)
        return alike[0] if sure and alike[0].first.day <= posted.day else None

    def _advance(self, item: _Item, posted: Posted, cents: int) -> None:
        """A later credit note must not change an earlier payment, but an invoice may follow its payment."""
        while item.coming and (item.coming[0].day <= posted.day or _excess(item, cents)):
            item.take_next()

    def _settle(self, posted: Posted, item: _Item | None, use: Use, paid: int, skonto: int) -> Iterator[Entry]:
        on_ist = use is Use.RECEIVABLE and method_of(self._books, posted) is Method.IST
        if item:
            self._advance(item, posted, paid + skonto)
        if item is None or not (any(item.billed.values()) or any(item.open.values())):
            if (on_ist and paid) or skonto:
                reason = say(
                    "No invoice in the batches has its number, so its tax is unknown. Import that invoice's batch, "
                    "or book the invoice's treatment here (no-vat if nothing is left to declare)."
                )
                posted.flag(Concern(BlockerType.UNMATCHED_PAYMENTS, reason))
            return
        self._question(posted, item, paid + skonto, on_ist=on_ist)
        taken, day = _take(item, paid + skonto), posted.posting.tax_day or posted.day
        posted.vat_id = posted.vat_id or item.first.vat_id
        lost = spread(skonto, list(taken.values())) if sum(taken.values()) else [0] * len(taken)
        for (tax, cents), reduction in zip(taken.items(), lost, strict=True):
            waits = waits_for_payment(tax, item.method) and (tax is not None or use is Use.RECEIVABLE)
            if tax is None and (waits or reduction):
                reason = say("It pays {invoice}, whose tax is unknown.", invoice=item.first.id)
                posted.flag(
                    Concern(BlockerType.UNMATCHED_PAYMENTS, reason, command=f"voran book {item.first.id} TREATMENT")
                )
            elif tax and waits:
                yield from entries_of(self._books, posted, tax, cents - reduction, day, Cause.PAYMENT)
            elif tax and reduction:
                # A supply that is reported later cannot be lowered before it is reported.
                due = max(day, day_of(item.first, tax, item.method))
                yield from entries_of(self._books, posted, tax, -reduction, due, Cause.REDUCTION)

    def _question(self, posted: Posted, item: _Item, cents: int, *, on_ist: bool) -> None:
        excess = _excess(item, cents)
        if on_ist and cents > 0 and abs(excess) > _ROUNDING and posted.currency == item.first.currency == "EUR":
            reason = say("It pays {amount} more than {invoice} has open.", amount=Money(excess), invoice=item.first.id)
            posted.flag(Concern(BlockerType.UNMATCHED_PAYMENTS, reason))
        for tax in item.billed:
            if tax and item.method is Method.SOLL and waits_for_payment(tax, Method.IST) and tax.treatment.rate:
                due = day_of(item.first, tax, item.method)
                if cents > 0 and self._books.settings.period_around(posted.day).end < due:
                    reason = say(
                        "It pays {invoice} in advance, so its VAT is owed now, but it is not posted as a prepayment.",
                        invoice=item.first.id,
                    )
                    command = "voran import CORRECTED_BATCH"
                    posted.flag(Concern(BlockerType.VAT_CONFLICT, reason, blocking=False, command=command))


def _excess(item: _Item, cents: int) -> int:
    still_open = sum(item.open.values())
    return cents if still_open * cents <= 0 else cents - min(cents, still_open, key=abs)


def _take(item: _Item, cents: int) -> _Amounts:
    """Shares a payment among the taxes that are open. What goes beyond them, or back, follows the invoice."""
    taken: _Amounts = defaultdict(int)
    excess = _excess(item, cents)
    usual = next((each for each in (item.billed, item.open) if sum(each.values())), {None: 1})
    for amount, weights in ((cents - excess, item.open), (excess, usual)):
        if amount:
            for tax, piece in zip(weights, spread(amount, list(weights.values())), strict=True):
                taken[tax] += piece
    for tax, piece in taken.items():
        item.open[tax] -= piece
    return taken
