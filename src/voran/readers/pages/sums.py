"""The invoice's currency, amounts and sign, with the doubts that the evidence leaves."""

import re
from dataclasses import replace
from decimal import Decimal

from msgspec.structs import replace as changed

from voran.readers.pages.breakdown import GERMAN_RATES, USUAL_RATES, Part
from voran.readers.pages.currencies import main_currency, mark_currencies, rival_currency, settle_currency
from voran.readers.pages.figures import TAX_WORD, TOTALS, Figure, FigureRow, Role, figure_rows
from voran.readers.pages.layout import Document
from voran.readers.pages.preferences import preferred
from voran.readers.pages.rivals import rival_totals
from voran.readers.pages.totals import NO_TAX_DUE, Amounts, Totals, readings
from voran.readers.pages.values import SPACED_AMOUNT
from voran.readers.records import Doubt, Invoice, TaxLine
from voran.text import Money, say

SMALL_INVOICE = 25_000  # § 33 UStDV: up to this gross, a receipt may state only the rate, and no number
_INSURANCE_TAX = re.compile(r"versicherungs?-?steuer|vers\.?-?st\b|insurance (?:premium )?tax")
_SALES_TAX = re.compile(r"sales tax|state tax|use tax")
_INCLUDED = re.compile(r"\bin[ck]l|enthalt|einschl|includ|\bttc\b|brutto")
_REFUND_LABEL = re.compile(
    r"gutschrift|guthaben|erstattung|auszahlung|ihren gunsten|refund|total credit|credit total|your favou?r"
    r"|te ontvangen|rembours|votre faveur|zwrotu|credited|a deduire"
)
_PAYS_OUT = re.compile(
    r"(?:betrag|summe|guthaben|differenz) [^.]{0,40}(?:u?e?berweisen|erstatten) wir|schreiben wir ihnen"
    r"|(?:wir (?:u?e?berweisen|erstatten|vergu?e?ten)|(?:erstatten|vergu?e?ten) wir) (?:ihnen|den|das|die)\b"
    r"|wir schreiben ihnen|betrag wird (?:\S+ ){0,8}(?:erstattet|gutgeschrieben|ausgezahlt|u?e?berwiesen)"
    r"|(?:has been|was|amount will be) (?:refunded|credited)"
    r"|(?:montant|somme) (?:\S+ ){0,6}(?:rembourse|credite)|nous vous (?:remboursons|creditons)"
    r"|bedrag (?:\S+ ){0,8}(?:teruggestort|terugbetaald|gecrediteerd)"
)
_DEMAND = re.compile(r"u?e?berweisen sie|zahlbar|zahlungsziel|abgebucht|lastschrift|please (?:pay|remit)|due date")
_PROVISO = re.compile(r"\b(?:bei|falls|wenn|sofern|sollten?|im falle?|if|si|en cas|indien)\b|widerruf|pfand|kaution")
_GIVEN_BACK = re.compile(
    r"ru?e?ck(?:nahme|gabe|vergutung)|\bzuru?e?ck\W*$|retoure|\bstorno\b|gutschrift|\brefund|\breturned|devolucion"
)
_RATE_LETTER = re.compile(r"\s?(?:€|eur)?\s*\(?([a-e0-4*])\)?")
_OTHER_RATE = re.compile(
    r"erma\w{1,3}igte\w* (?:\w*satz|mwst|ust)|reduced rate|(?:steuer|ust|mwst)\W{0,2}frei|exempt"
    r"|porto|briefmarke|lotto|gutschein|geschenkkarte"
)
_RATE_INCLUDED = re.compile(
    rf"(?:\bin[ck]l|enthalt|einschl)\S* (?:\S+ ){{0,2}}[1-9][\d.,]{{0,4}} ?% (?:\S+ )?{TAX_WORD}"
)
_TAX_CHARGED = re.compile(r"(?:\binkl|einschl|zzgl|zuzugl)\S* (?:\S+ ){0,3}(?:mwst|ust\b|mehrwertst|umsatzst)")
_RIVAL_MARGIN = 1.0


def with_sums(invoice: Invoice, document: Document, *, credit: bool) -> Invoice:
    """Add the amounts. `credit` says that the title calls the document a credit note."""
    spacings = (True, False) if SPACED_AMOUNT.search(document.low) else (False,)
    attempts = [_attempt(document, spaced=spaced) for spaced in spacings]
    currency, all_rows, amounts, found = max(attempts, key=lambda attempt: attempt[3][0].score if attempt[3] else -99)
    if not found:
        return changed(invoice, doubts=(*invoice.doubts, Doubt("gross", say("No total was found on the page."))))
    best = preferred(amounts, found)
    disputed = rival_currency(currency, all_rows, best, invoice.seller.country, document)
    currency, currency_doubts = settle_currency(currency, invoice.seller.country, document)
    currency_doubts = currency_doubts or disputed
    sign, sign_doubts = _sign(amounts, best, credit=credit, self_billed=invoice.self_billed)
    insurance = any(_INSURANCE_TAX.search(figure.label) for figure in amounts.by_role.get(Role.TAX, ()))
    base = changed(invoice, currency=currency, paid_cash=_paid_cash(amounts, best, document))
    if insurance:
        return _with_premium(base, amounts, found[0], sign, [*currency_doubts, *sign_doubts])
    doubts = _doubts(amounts, found, best, currency, invoice.seller.country)
    is_vat = not any(_SALES_TAX.search(figure.label) for figure in amounts.by_role.get(Role.TAX, ()))
    is_vat = is_vat and not (invoice.seller.country == "US" and not re.search(r"\bvat\b|\bust|mwst", document.low))
    # A payment can confirm an alternative's total, but not its tax, so each keeps its own doubts about that.
    others = [
        changed(
            _filled(base, other, sign, is_vat), doubts=tuple(_rate_doubts(amounts, other, [], invoice.seller.country))
        )
        for other in found[:5]
        if doubts and other.key != best.key and other.score > found[0].score - 6
    ]
    result = _filled(base, best, sign, is_vat)
    return changed(
        result,
        euro_tax=_euro_tax(all_rows, result),
        doubts=(*invoice.doubts, *doubts, *currency_doubts, *sign_doubts),
        alternatives=(*others, *([_filled(base, best, -sign, is_vat)] if sign_doubts else [])),
    )


def _doubts(amounts: Amounts, found: list[Totals], chosen: Totals, currency: str, country: str) -> list[Doubt]:
    """Preferring another reading to the first lifts none of the first one's doubts."""
    first = found[0]
    rivals = [other for other in found[1:4] if other.score > first.score - _RIVAL_MARGIN]
    gross = _gross_doubts(amounts, first, rivals, amounts.document, currency)
    rates = _rate_doubts(amounts, first, rivals, country)
    if chosen.gross != first.gross:
        total, other = Money(chosen.gross, currency), Money(first.gross, currency)
        reason = say("The total may be {total} or {other}.", total=total, other=other)
        # What a payment settles beyond the taxed amounts may be an old balance.
        gross = [Doubt("reading" if chosen.untaxed else gross[0].field if gross else "gross", reason)]
        rates = rates or _rate_doubts(amounts, replace(chosen, odd=[]), [], country)
    return [*gross, *rates, *_other_invoices(amounts, found, currency)]


def _attempt(document: Document, *, spaced: bool) -> tuple[str, list[FigureRow], Amounts, list[Totals]]:
    rows = figure_rows(document, spaced=spaced)
    mark_currencies(rows)
    currency = main_currency(rows, document)
    own = [replace(row, figures=[f for f in row.figures if f.currency in ("", currency)]) for row in rows]
    amounts = Amounts(document, [row for row in own if row.figures])
    return currency, rows, amounts, readings(amounts)


def _sign(amounts: Amounts, totals: Totals, *, credit: bool, self_billed: bool) -> tuple[int, list[Doubt]]:
    shown = amounts.shown(totals.gross)
    # A payment is often printed with a minus.
    telling = (
        [f for f in shown if f.role in (Role.GROSS, Role.TOTAL)] or [f for f in shown if f.role is Role.DUE] or shown
    )
    signs = {figure.cents < 0 for figure in telling}
    if credit:
        return -1, []
    taxes = {part.figure.cents < 0 for part in totals.parts if part.figure}
    refund = not self_billed and any(_REFUND_LABEL.search(figure.label) for figure in telling)
    doubt = Doubt("sign", say("The page leaves open whether this is a charge or a refund."))
    unclear = len(signs) > 1 or (len(taxes) == 1 and signs and taxes != signs) or (refund and signs == {False})
    if signs == {False} and not self_billed and (totals.payable or 0) >= 0 and _reads_like_refund(amounts, totals):
        return -1 if refund or _is_paid_out(amounts, totals) else 1, [doubt]
    charges = sum(figure.cents > 0 for figure in shown)
    unclear = unclear or (signs == {True} and charges > (0 if telling[0].role is Role.DUE else len(shown) / 2))
    return -1 if signs == {True} or refund else 1, [doubt] if unclear else []


def _reads_like_refund(amounts: Amounts, totals: Totals) -> bool:
    """By a sentence, by H for Haben after the total, or by the words beside the whole amount."""
    whole = [figure for size in (totals.gross, totals.net) for figure in amounts.shown(size) if figure.cents > 0]
    return bool(_PAYS_OUT.search(" ".join(amounts.document.low.split()))) or any(
        _GIVEN_BACK.search(figure.span.before) or _is_marked_credit(figure) for figure in whole
    )


def _is_marked_credit(figure: Figure) -> bool:
    after = figure.span.after
    return bool(re.fullmatch(r"\W*(?:eur\s)?(?:h|haben|gs|credit)\W*", after) or _REFUND_LABEL.search(after[:25]))


def _is_paid_out(amounts: Amounts, totals: Totals) -> bool:
    """Whether a refund is the likelier: the total is marked so, or is promised outright and nothing is demanded."""
    if any(figure.role in TOTALS and _is_marked_credit(figure) for figure in amounts.shown(totals.gross)):
        return True
    text = " ".join(amounts.document.low.split())
    promise = _PAYS_OUT.search(text)
    if not promise or amounts.sizes(Role.DUE, Role.PAID, Role.CASH) or _DEMAND.search(text):
        return False
    return not _PROVISO.search(text[max(0, promise.start() - 80) : promise.end() + 40])


def _filled(invoice: Invoice, totals: Totals, sign: int, is_vat: bool) -> Invoice:
    parts = sorted(totals.parts, key=lambda part: -part.rate)
    rates = [TaxLine(rate=part.rate, net=sign * part.net, tax=sign * part.tax, is_vat=is_vat) for part in parts]
    if parts and totals.untaxed:
        rates.append(TaxLine(rate=Decimal(0), net=sign * totals.untaxed, tax=0))
    return changed(
        invoice,
        net=sign * totals.net,
        tax=sign * totals.tax,
        gross=sign * totals.gross,
        rates=tuple(rates),
        prepaid=sign * totals.prepaid,
        payable=sign * (totals.gross if totals.payable is None else totals.payable),
    )


def _with_premium(invoice: Invoice, amounts: Amounts, best: Totals, sign: int, doubts: list[Doubt]) -> Invoice:
    """Insurance tax is no VAT, and is often levied on only a share of the premium."""
    taxes = [figure.size for figure in amounts.by_role[Role.TAX] if _INSURANCE_TAX.search(figure.label)]
    tax = sum(set(taxes) - {best.gross})
    sums = [
        size for size in amounts.by_size if amounts.shown(size - tax) and size > tax and amounts.label_weight(size) > 2
    ]
    gross = best.gross if best.gross in sums or not sums else max(sums)
    if not (sums and gross == max(amounts.sizes(*TOTALS))) and (best.odd or best.untaxed or not best.parts):
        doubts.append(Doubt("gross", say("Premium and insurance tax do not add up to the total.")))
    if any(f.cents and not _INSURANCE_TAX.search(f.label) for f in amounts.by_role[Role.TAX]):
        doubts.append(Doubt("rates", say("The page shows both insurance tax and another tax.")))
    rate = amounts.rates[0] if amounts.rates else Decimal(19)
    line = TaxLine(rate=rate, net=sign * (gross - tax), tax=sign * tax, is_vat=False)
    gross *= sign
    return changed(
        invoice, net=gross, tax=0, gross=gross, payable=gross, rates=(line,), doubts=(*invoice.doubts, *doubts)
    )


def _gross_doubts(
    amounts: Amounts, best: Totals, rivals: list[Totals], document: Document, currency: str
) -> list[Doubt]:
    shown, total = amounts.shown(best.gross), Money(best.gross, currency)
    attested = amounts.shown(best.net) or all(_is_attested(amounts, part.net) for part in best.parts)
    adds_up = bool(best.parts and best.untaxed_shown and attested)
    other = [figure.size for figure in best.odd if figure.role in TOTALS]
    if not best.parts and amounts.unprinted_total and not amounts.shown(best.gross) and best.gross not in amounts.runs:
        other += amounts.sizes(Role.DUE)
    if amounts.unprinted_total not in (None, best.gross) and not best.parts:
        other.append(amounts.unprinted_total or 0)
    other += [rival.gross for rival in rivals if rival.gross != best.gross]
    other += rival_totals(amounts, best)
    if other:
        reason = say("The total may be {total} or {other}.", total=total, other=Money(other[0], currency))
    elif amounts.label_weight(best.gross) < 2 and not (
        shown and ((adds_up and _is_largest(amounts, best)) or _is_change(amounts, best))
    ):
        reason = say("Nothing on the page calls {total} the total.", total=total)
    elif document.scanned and not (
        adds_up or len(shown) > 1 or best.gross in amounts.runs or _is_change(amounts, best)
    ):
        reason = say("Nothing else on the scan confirms the total of {total}.", total=total)
    elif not best.parts and any(figure.size > best.gross for figure in _loose_amounts(amounts, best)):
        reason = say("The page shows a larger amount than its total of {total}.", total=total)
    else:
        return []
    # A payment would settle an old balance too, so it cannot rule out a smaller total where no tax does.
    return [Doubt("reading" if not best.closes and any(size < best.gross for size in other) else "gross", reason)]


def _other_invoices(amounts: Amounts, found: list[Totals], currency: str) -> list[Doubt]:
    """Two receipts on one sheet each add up by themselves, and no total covers both."""
    best = found[0]
    taxes = {part.tax for part in best.parts} | {best.tax}
    whole = {
        other.gross
        for other in found[1:]
        if other.parts and not other.untaxed and amounts.label_weight(other.gross) >= 3 and amounts.shown(other.net)
        if all(part.figure and part.weight >= 3 and part.tax not in taxes for part in other.parts)
    } - {best.gross, best.prepaid, abs(best.payable or 0)}
    if not whole or best.prepaid or sum(whole) == best.gross or all(amounts.shown(best.gross - each) for each in whole):
        return []
    reason = say(
        "The file shows a second total with its own tax, {total}. If it holds two receipts, import each by itself.",
        total=Money(max(whole), currency),
    )
    return [Doubt("kind", reason)]


def _is_attested(amounts: Amounts, net: int) -> bool:
    return bool(amounts.shown(net)) or abs(net) in amounts.runs


def _is_largest(amounts: Amounts, best: Totals) -> bool:
    return max(amounts.sizes(Role.NONE, Role.NET), default=0) <= best.gross and len(best.parts) >= len(amounts.rates)


def _is_change(amounts: Amounts, best: Totals) -> bool:
    return any(amounts.shown(best.gross + change) for change in amounts.sizes(Role.CHANGE) - {0})


def _loose_amounts(amounts: Amounts, best: Totals) -> list[Figure]:
    """Amounts that stand alone in a column under the total, where a total with an unknown label would."""
    last = max((figure.place for figure in amounts.shown(best.gross)), default=(0, 0))
    page = amounts.document.lines[last[0]].page
    unnamed = [figure for figure in amounts.by_role.get(Role.NONE, []) if figure.span.line.page == page]
    return [
        figure for figure in unnamed if figure.place > last and len(figure.span.cell.text) < len(figure.span.text) + 7
    ]


def _rate_doubts(amounts: Amounts, best: Totals, rivals: list[Totals], country: str) -> list[Doubt]:
    worked_out = not all(part.printed for part in best.parts) and best.tax not in amounts.sizes(Role.TAX)
    used = {part.rate for part in best.parts}
    unused = [row for row in amounts.rows if set(row.rates) & set(amounts.rates) - used and row.figures[-1].cents]
    if any(figure.role not in TOTALS for figure in best.odd) or not best.untaxed_shown:
        reason = say("Net and tax as read do not add up to the total.")
    elif any(rival.gross == best.gross for rival in rivals if rival.parts or not worked_out):
        reason = say("The tax can be read in more than one way.")
    elif worked_out and (unused or not _rate_suffices(amounts, best)):
        reason = say("The page states a rate but no tax amount.")
    elif any(part.guessed_rate and not _is_evident(part) for part in best.parts):
        reason = say("The page states a tax amount but no rate.")
    elif amounts.document.scanned and not all(_is_legible(amounts, part) for part in best.parts):
        reason = say("A tax rate or amount on the scan may be misread.")
    elif any(not used & set(row.rates) and (row.about_tax or not row.worded or not best.parts) for row in unused):
        reason = say("The page names a tax rate whose amount was not found.")
    elif best.untaxed and _may_hide_tax(amounts, best, country):
        reason = say("No tax was found, and no reason why there is none.")
    else:
        return []
    return [Doubt("rates", reason)]


def _rate_suffices(amounts: Amounts, best: Totals) -> bool:
    """A small receipt may say only "inkl. 19 % MwSt.", but then it has no table of taxes and no second rate."""
    tabled = any(
        figure.cents and (figure.column is Role.TAX or (len(row.figures) > 1 and row.rates and not row.worded))
        for row in amounts.rows
        for figure in row.figures
    )
    low = amounts.document.low
    letters = {marked[1] for row in amounts.rows if (marked := _RATE_LETTER.fullmatch(row.figures[-1].span.after))}
    mixed = len(best.parts) == 1 and not best.untaxed and (len(letters) > 1 or _OTHER_RATE.search(low))
    return best.gross <= SMALL_INVOICE and not tabled and not mixed and bool(_INCLUDED.search(low))


def _is_evident(part: Part) -> bool:
    """An amount that is called tax, and is 19 or 7 per cent of a base large enough to tell."""
    named = part.figure is not None and Role.TAX in (part.figure.role, part.figure.column)
    return named and part.rate in GERMAN_RATES and abs(part.net) >= 100


def _is_legible(amounts: Amounts, part: Part) -> bool:
    """A base worked out from the tax must not just miss one that is printed."""
    near = (
        size + step for size in (abs(part.net), abs(part.net + part.tax)) for step in (*range(-9, 0), *range(1, 10))
    )
    missed = part.slack and any(map(amounts.shown, near))
    return part.rate in USUAL_RATES and not missed and (part.exact or bool(amounts.shown(part.net)))


def _may_hide_tax(amounts: Amounts, best: Totals, country: str) -> bool:
    """OCR may have missed a row, and a text layer may name the tax in words unknown here."""
    document = amounts.document
    if best.parts:
        return document.scanned and best.untaxed not in amounts.untaxed and not amounts.shown(best.untaxed)
    if 0 in amounts.sizes(Role.TAX) or amounts.untaxed - {0}:
        return False
    if amounts.rates or _RATE_INCLUDED.search(document.low):  # an exemption may cover only some items
        return True
    expected = country in ("", "DE") and (document.scanned or _TAX_CHARGED.search(document.low))
    return bool(expected) and not NO_TAX_DUE.search(document.low)


def _euro_tax(rows: list[FigureRow], invoice: Invoice) -> int | None:
    if invoice.currency == "EUR" or not invoice.tax:
        return None
    in_euros = {
        figure.size
        for row in rows
        for figure in row.figures
        if figure.currency == "EUR"
        if Role.TAX in (figure.role, figure.column) or abs(invoice.tax) in (other.size for other in row.figures)
    }
    return in_euros.pop() * (1 if invoice.tax > 0 else -1) if len(in_euros) == 1 else None


def _paid_cash(amounts: Amounts, totals: Totals, document: Document) -> bool:
    if any(
        figure.size >= totals.gross
        for figure in amounts.by_role.get(Role.PAID, ())
        if "bar" not in figure.label.split()
    ):
        return False
    said = re.search(
        r"\bbar (?:bezahlt|erhalten|gezahlt)|barzahlung|zahl\w*\W+bar\b|paid in cash|barverkauf", document.low
    )
    return bool(said) or any(size >= totals.gross for size in amounts.sizes(Role.CASH)) or _is_change(amounts, totals)
