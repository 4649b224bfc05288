"""Decisions about more than one record: rules, entries without a file, rates, accounts and figures by hand."""

from datetime import date
from decimal import Decimal, InvalidOperation

from msgspec import Struct, structs

from voran.books import store
from voran.books.amounts import checked
from voran.books.answers import books_for, checked_vat_id, decide
from voran.books.decisions import AccountUse, Car, Entered, ExchangeRate, Figure, ProviderFees, Rule
from voran.books.ledger import Account, Books, Document, Transaction
from voran.books.parties import party_key
from voran.books.rules import counterparty_of
from voran.core.access import Access
from voran.errors import NotFound, Refused
from voran.readers.records import Rate
from voran.readers.typed import typed_amount, typed_date
from voran.vat import entries
from voran.vat.forms import form_for
from voran.vat.kinds import Kind
from voran.vat.money import to_decimal
from voran.vat.periods import Period
from voran.vat.treatments import TREATMENTS, Side

FEE_TREATMENTS = ("purchase-eu-service", "purchase-reverse-charge", "no-vat")


class RulePreview(Struct, frozen=True):
    transactions: list[Transaction]
    documents: list[Document]
    changes: dict[str, dict[str, int]]  # cents by period and Kennzahl


def add_rule(access: Access, rule: Rule) -> list[int]:
    return decide(access, _checked_rule(books_for(access), rule))


def preview_rule(access: Access, rule: Rule) -> RulePreview:
    """What the rule would take, and how that would move the figures. Stores nothing."""
    before = books_for(access)
    after = store.books_if(access.company(), access, _checked_rule(before, rule))
    number, changes = len(after.decisions.made), {}
    days = {each.day for each in before.entries + after.entries}
    for period in sorted(set(map(after.settings.period_around, days))):
        old, new = (entries.sums(books.entries_in(period)) for books in (before, after))
        if moved := {kz: cents for kz in sorted({*old, *new}) if (cents := new.get(kz, 0) - old.get(kz, 0))}:
            changes[str(period)] = moved
    transactions = [each for each in after.transactions if each.verdict and each.verdict.decision == number]
    return RulePreview(transactions, [each for each in after.documents if each.decision == number], changes)


def _checked_rule(books: Books, rule: Rule) -> Rule:
    if len(checked(rule.amounts)) > 1 or not 0 <= rule.business <= 100:
        raise Refused("A rule takes one treatment, and a business share between 0 and 100 %.")
    if not (rule.counterparty.strip() or rule.purpose.strip() or rule.account):
        raise Refused("A rule needs a counterparty, a text in the purpose or an account.")
    side = TREATMENTS[rule.amounts[0][0]].side
    if rule.business < 100 and side is not Side.PURCHASE:
        raise Refused("Only a purchase can have a business share.")
    return structs.replace(
        rule,
        counterparty=_whole_name(books, rule.counterparty.strip()),
        purpose=rule.purpose.strip(),
        country=rule.country.upper(),
        account=rule.account and account_named(books, rule.account).key,
        incoming=rule.incoming if side is Side.NEUTRAL else side is Side.SALE,
    )


def _whole_name(books: Books, typed: str) -> str:
    """A rule goes by a whole name, so one with only a part of it would silently cover nothing."""
    wanted = party_key(typed)
    if not wanted:
        return typed
    names = {*map(counterparty_of, books.transactions), *(each.party.name for each in books.documents)}
    known = {party_key(name): name for name in sorted(names)}
    longer = [] if wanted in known else [name for key, name in known.items() if f" {wanted} " in f" {key} "]
    if len(longer) > 1:
        raise Refused(
            "Several counterparties have “{name}” in their name. Give one of them in full: {names}",
            name=typed,
            names="; ".join(longer[:10]),
        )
    return longer[0] if longer else typed


def enter(access: Access, entered: Entered) -> list[int]:
    if any(cents is None for _, cents in checked(entered.amounts)):
        raise Refused("Give each treatment its gross amount, as in sale-19=119.00.")
    if not entered.text.strip():
        raise Refused("Say what this is, so that it can be explained later.")
    if entered.until and (not entered.monthly or entered.until < entered.day):
        raise Refused("Only a monthly entry has an end, and that cannot lie before its first day.")
    return decide(access, structs.replace(entered, vat_id=checked_vat_id(entered.vat_id)))


def set_car(access: Access, car: Car) -> list[int]:
    if car.list_price < 0 or (car.until and car.until < car.since):
        raise Refused("A car needs a list price of 0 or more, and its use cannot end before it begins.")
    return decide(access, car)


def set_rate(access: Access, currency: str, month: Period, per_euro: str) -> list[int]:
    try:
        value = Decimal(per_euro.replace(",", "."))
    except InvalidOperation:
        value = Decimal(0)
    plausible = value.is_finite() and Decimal("0.001") < value < 10**7
    if not (plausible and month.months == 1 and len(currency) == 3 and currency.isalpha()):
        raise Refused("Give a currency, a month and how many units one euro buys, as in: voran rate USD 2026-07 1.1677")
    return decide(access, ExchangeRate(rate=Rate(currency.upper(), month.year, month.first_month, value)))


def account_named(books: Books, name: str) -> Account:
    wanted = name.replace(" ", "").casefold()
    found = [each for key, each in books.accounts.items() if key.replace(" ", "").casefold().endswith(wanted)]
    if len(found) != 1:
        raise NotFound("“{name}” names no single account. See: voran accounts", name=name)
    return found[0]


def change_account(
    access: Access, name: str, *, private: bool | None = None, opened: date | None = None, closed: date | None = None
) -> list[int]:
    account = account_named(books_for(access), name)
    use = AccountUse(
        account=account.key,
        private=account.private if private is None else private,
        opened=opened or account.opened,
        closed=closed or account.closed,
    )
    return decide(access, use)


def set_fees(access: Access, name: str, treatment: str) -> list[int]:
    account = account_named(books_for(access), name)
    if treatment not in FEE_TREATMENTS or not account.provider:
        raise Refused("A payment provider's fees are one of: {names}.", names=", ".join(FEE_TREATMENTS))
    return decide(access, ProviderFees(account=account.key, treatment=treatment))


def set_figure(access: Access, period: Period, kennzahl: str, value: str, reason: str, vat_id: str = "") -> list[int]:
    """Kz 38 belongs to a year. Any other belongs to one of the company's periods."""
    field = form_for(period.year).fields.get(kennzahl.lower().removeprefix("kz").strip())
    if field is None or field.kz in ("10", "83"):
        raise Refused("Kz {kz} cannot be entered in {year}.", kz=kennzahl, year=period.year)
    own = (
        Period(period.year, 1, 12)
        if field.kind is Kind.EXTENSION
        else access.company().tax_settings.period_around(period.end)
    )
    if period != own and (field.is_amount or period.months != 12):
        raise Refused("Kz {kz} belongs to a period such as {period}.", kz=field.kz, period=own)
    if not reason.strip():
        raise Refused("A figure entered by hand needs a reason.")
    if field.is_amount:
        value = str(to_decimal(typed_amount(value)))
    elif field.type == "date":
        value = typed_date(value).isoformat()
    figure = Figure(
        period=str(period), kennzahl=field.kz, value=value.strip(), reason=reason.strip(), vat_id=checked_vat_id(vat_id)
    )
    return decide(access, figure)
