"""The dates of issue, supply and payment, told apart by their labels."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from msgspec.structs import replace

from voran.readers.pages.date_labels import Use, use_of
from voran.readers.pages.layout import Document, Span, fold
from voran.readers.pages.periods import periods_in
from voran.readers.pages.values import MONTH, YEAR, PrintedDate, amounts_in, dates_in
from voran.readers.records import Doubt, Invoice, InvoiceKind
from voran.text import say

_SAME_DAY = re.compile(
    r"(?:leistungs|liefer)\S* ?(?:\w+ ){0,3}(?:entspricht|gleich|=|ist|identisch)[^.]{0,45}(?:rechnungs|beleg)dat"
    r"|rechnungsdatum ?(?:entspricht|gleich|=|ist|gilt|und|/)[^.]{0,30}(?:leistungs|liefer)"
    r"|rechnungs-? ?(?:/|und) ?(?:liefer|leistungs)"
    r"|(?:liefer|leistungs)-? ?(?:/|und) ?rechnungsdat"
    r"|invoice date ?(?:/|is|=|equals)[^.]{0,20}(?:deliver|suppl|service)"
    r"|(?:deliver|suppl|service)[^.\n]{0,20}(?:corresponds|equals|same as|is the)[^.]{0,20}invoice date"
)
_UNTIL = r"\s?(?:-|bis(?: zum| einschl\S*)?|to|through|until|au|t/m|tot|al)\s?$"
_RANGE_START = re.compile(
    rf"(?:\d\d?\.(?: ?\d\d?\.?)?|{MONTH}\.? \d\d?|\d\d?\.? {MONTH}\.?|(?<![\d.,#])\d\d?(?!.* - $)){_UNTIL}"
)
_PERIOD_LABEL = re.compile(r"(?:datum|date|zeit|zeitraum|period|monat|month|jahr|tag|lieferung|leistung)\b")
_EXPLICIT_SUPPLY = re.compile(r"(?:leistungs|liefer|abrechnungs)(?:datum|zeitraum|monat)|(?:service|billing) period")
_PAYMENT_ROW = re.compile(r"zahlung|payment|virement|transfer|uberweisung|karte\b|card\b|\bvisa\b")
_OF_DATE = re.compile(r"[\s,(]{1,9}(?:vom|v\.|du|dated|from|of|van|d\.d\.|del|de fecha|z dnia)\W{0,9}$")
_TIME = re.compile(r"\d\d?:\d\d")
_NOT_ENGLISH = re.compile(r"rechnung|datum|factu|fattura|montant|summe|betrag|mwst")
_ISSUE_ORDER = (
    Use.ISSUED,
    Use.TITLED,
    Use.DATED,
    Use.TIMED,
    Use.ALONE,
    Use.PAID,
    Use.ORDERED,
    Use.UNKNOWN,
    Use.SUPPLIED,
)
_LEGIBLE = 0.9


@dataclass
class Mention:
    span: Span
    day: date
    swapped: date | None
    use: Use
    label: str


def with_dates(invoice: Invoice, document: Document, *, cites: bool) -> Invoice:
    """`cites` says that the page may also speak of another invoice."""
    mentions = _mentions(document, invoice)
    issue, rivals, doubts = _issue(mentions, document, invoice, cites=cites)
    issued = issue.day if issue else None
    supplied, supply_doubts = _supply(mentions, document, issue)
    due = [mention.day for mention in mentions if mention.use is Use.DUE]
    result = replace(invoice, issued=issued, supplied=supplied, due=max(due, default=_due_by_terms(document, issued)))
    others = tuple(replace(result, issued=day) for day in rivals[:2])
    return replace(result, doubts=(*invoice.doubts, *doubts, *supply_doubts), alternatives=others)


def _mentions(document: Document, invoice: Invoice) -> list[Mention]:
    printed = {line: found for line in document.lines if (found := list(dates_in(line.low)))}
    month_first = _month_first([one for found in printed.values() for one in found], document, invoice)
    mentions: list[Mention] = []
    for line, found in list(printed.items())[:1500]:
        end = 0
        for one in found:
            span = line.span(one.start, one.end)
            day = one.swapped if month_first and one.swapped else one.day
            other = (one.swapped if month_first is None else None) if day == one.day else None
            label = _label(document, span, end)
            use = Use.OTHER if _dates_cited(span, document, invoice) else _use(span, label)
            if invoice.kind is InvoiceKind.PREPAYMENT and _follows(span.before, (invoice.number,)):
                use = Use.TITLED  # elsewhere, "Abschlagsrechnung 3 vom" cites an earlier one
            mention = Mention(span, day, other, use, label)
            _close_range(mention, mentions[-1] if mentions else None, document, end)
            mentions.append(mention)
            end = one.end
    return mentions


def _dates_cited(span: Span, document: Document, invoice: Invoice) -> bool:
    """Whether the date follows the number of another invoice, as in "RE-17 vom"."""
    if not invoice.refers_to:
        return False
    earlier = document.lines[span.line.index - 1].low if span.line.index else ""
    wrapped = f"{earlier} {' '.join(span.before.split(chr(9))[-2:])}"
    return _follows(span.before, invoice.refers_to) or _follows(wrapped, invoice.refers_to)


def _follows(before: str, numbers: tuple[str, ...]) -> bool:
    words = _OF_DATE.sub("", before, count=1)
    return words != before and words.endswith(tuple(fold(number) for number in numbers if number))


def _month_first(printed: list[PrintedDate], document: Document, invoice: Invoice) -> bool | None:
    """How to read 03/04/2026; None if nothing tells."""
    orders = {one.order for one in printed} - {""}
    if len(orders) == 1:
        return orders == {"md"}
    if orders:
        return None
    european = _NOT_ENGLISH.search(document.low)
    if invoice.seller.country == "US":  # who bills in another currency or language may adapt the dates too, or not
        return None if european or not re.search(r"\$|\busd\b", document.low) else True
    return False if european or invoice.seller.country == "GB" else None


def _label(document: Document, span: Span, start: int) -> str:
    """The words to the left, else those above."""
    cell = span.cell
    own = span.line.low[max(start, cell.start) : span.start]
    if re.fullmatch(r"\S*\d\S* / ", own):  # under "Nummer/Datum"
        own = ""
    if re.search("[a-z]{2}", own) and not re.fullmatch(r"\W*(?:vom|am|von|bis|from|on|[a-z]{2,3}\.?,?)\W*", own):
        wrapped = start == 0 and cell.start == 0 and span.line.text[0].islower() and document.above(cell, 0.7)
        return f"{wrapped.low} {own}" if wrapped and not wrapped.low.endswith(",") else own
    beside = [part for part in span.line.low[start : cell.start].split("\t") if re.search("[a-z]{2}", part)]
    label = " ".join([*beside[-2 if beside and len(beside[-1]) < 5 else -1 :], own])
    if label.startswith("/") and (upper := document.above(span.line.span(span.before.rfind("/"), cell.start), 0.7)):
        return upper.low + label  # "Rechnungsdatum" over "/Lieferdatum"
    # Words that already have their number say nothing about a date further right.
    if beside and use_of(label) is not Use.UNKNOWN and not re.search(r"\d{3}\S*\s*$", label):
        return label
    for steps, above in enumerate(document.column(cell, -1, 1.8)):
        if steps < 8 and len(above.text) < 26 and any(one.start == 0 for one in dates_in(above.low)):
            continue  # a column of dates
        # A header stands over its value; running text goes on at the margin.
        near = len(above.text) < 40 or (cell.start == 0 and not above.low.endswith("."))
        complete = re.search(r"\d{3}\W*$|,$", above.low) and own.strip() != "vom"
        if near and not complete and use_of(f"{above.low} {own}") is not Use.UNKNOWN:
            return f"{above.low} {own}"
        break
    return own


def _use(span: Span, label: str) -> Use:
    use = use_of(label)
    in_table = "\t" in span.line.text and any(amounts_in(span.after)) and label not in span.before
    if in_table and (use in (Use.DATED, Use.UNKNOWN, Use.SUPPLIED)):
        return Use.PAID if _PAYMENT_ROW.search(span.line.low) else Use.ITEM
    if use is not Use.UNKNOWN:
        return use
    if re.match(r".{0,40}(?:fa?e?llig|abgebucht|eingezogen|zu zahlen|u?e?berweisen)", span.after.split("\t")[0]):
        return Use.DUE
    if re.match(r".{0,30}(?:gehalten|erbracht|geliefert|(?:aus|durch)gefu?e?hrt|geleistet)", span.after.split("\t")[0]):
        return Use.SUPPLIED
    if re.search(r"\b(?:bis|until)(?: zum)?\W*$", label):
        return Use.OTHER
    if _TIME.search(span.after[:18]) or _TIME.search(span.before[-12:]):
        return Use.TIMED
    named = re.search(r"\b(?:am|vom|bis|zum|on|by)\W*$|(?::|datum|date)\s*$", span.before)
    return Use.ALONE if not named and len(span.cell.text) <= len(span.text) + 4 else Use.UNKNOWN


def _close_range(mention: Mention, previous: Mention | None, document: Document, start: int) -> None:
    """Of "1.4. – 30.4.2026" only the end counts, under the label of the whole."""
    span = mention.span
    between = span.before[start:]
    if previous and not start:
        wrapped = previous.span.line.index == span.line.index - 1 and not span.line.text[0].isupper()
        between = f"{previous.span.after} {between}".strip() if wrapped else ""
    if previous and re.fullmatch(rf"\s*,?\s*(?:\d\d:\d\d(?: uhr)?)?\s*{_UNTIL}", between.replace("\t", " ")):
        mention.label, previous.use = previous.label, Use.OTHER
    elif short := _RANGE_START.search(span.before, start):
        mention.label = _label(document, span.line.span(short.start(), span.end), start)
    else:
        return
    use = use_of(mention.label)
    if re.search("ferien|urlaub|geschlossen|gu?e?ltig", span.after) or re.search(
        r"gu?e?ltig vom|valid from", mention.label
    ):
        use = Use.OTHER
    mention.use = Use.SUPPLIED if use is Use.SUPPLIED else Use.OTHER if use is Use.OTHER else Use.PERIOD_END


def _issue(
    mentions: list[Mention], document: Document, invoice: Invoice, *, cites: bool
) -> tuple[Mention | None, list[date], list[Doubt]]:
    for use in _ISSUE_ORDER:
        if found := [mention for mention in mentions if mention.use is use]:
            break
    else:
        return None, [], [Doubt("issued", say("No date of issue was found on the page."))]
    number = fold(invoice.number)
    if invoice.refers_to:  # then "Rechnungsdatum" may be that of the cited invoice
        found = [m for m in found if re.search("beleg|gutschrift|storno|korrektur|credit|document", m.label)] or found
    found = [mention for mention in found if number and number in mention.label] or found
    best = found[0]
    peers = [m for m in mentions if m.use is Use.DATED] if use is Use.TITLED else []
    if peers and peers[0].day > best.day:  # the letter's own date, over a line that may cite an earlier invoice
        found = found + peers if number and number in best.label else peers + found
        best = found[0]
    if not (number and number in best.label):
        found = _with_rivals(found, mentions, cites=cites or bool(invoice.refers_to))
        best = found[0]
    rivals = list(dict.fromkeys(mention.day for mention in found if mention.day != best.day))
    repeated = sum(mention.day == best.day for mention in mentions) > 1
    sole = all(mention.day == best.day for mention in mentions if mention.use not in (Use.DUE, Use.OTHER))
    in_head = not any(any(amounts_in(line.low)) for line in document.lines[3 : best.span.line.index][:40])
    unlabelled = use in (Use.ORDERED, Use.SUPPLIED, Use.UNKNOWN) or (
        use in (Use.ALONE, Use.TIMED) and not in_head and not sole
    )
    if best.swapped:
        rivals.insert(0, best.swapped)
    if rivals:
        reason = say("The date of issue may be {day} or {other}.", day=best.day, other=rivals[0])
    elif unlabelled and not document.is_roll:
        reason = say("Nothing on the page calls {day} the date of issue.", day=best.day)
    elif document.scanned and best.span.confidence < _LEGIBLE and not repeated:
        reason = say("The date of issue is hard to read; it may be {day}.", day=best.day)
    else:
        return best, [], []
    return best, rivals, [Doubt("issued", reason)]


def _with_rivals(found: list[Mention], mentions: list[Mention], *, cites: bool) -> list[Mention]:
    """Add the dates that the best label does not rule out, the likelier first."""
    best = found[0]
    if cites and best.use is Use.ISSUED and re.search("rechnung|invoice|factu|fattura", best.label):
        # It may date the cited invoice, and then the document's own date is later.
        own = (Use.TITLED, Use.DATED, Use.TIMED, Use.ALONE)
        return [mention for mention in mentions if mention.use in own and mention.day > best.day] + found
    if best.use is Use.DATED and re.search(r"[a-z]{3}[ -]dat(?:e|um)\W*$", best.label):  # a date of something else
        return found + [mention for mention in mentions if mention.use in (Use.ALONE, Use.UNKNOWN)]
    return found


def _supply(mentions: list[Mention], document: Document, issue: Mention | None) -> tuple[date | None, list[Doubt]]:
    labelled = [mention for mention in mentions if mention.use is Use.SUPPLIED]
    explicit = [mention for mention in labelled if _EXPLICIT_SUPPLY.search(mention.label)]
    periods = [mention for mention in mentions if mention.use is Use.PERIOD_END]
    items = [mention for mention in mentions if mention.use is Use.ITEM]
    issued = issue.day if issue else None
    named, hinted = _named_periods(document, issued)
    if found := explicit or (labelled if not named else []):
        return _latest(found)
    if named:
        return max(named), []
    if issue and document.is_roll:
        return issued, []
    if periods:
        return _latest(periods)
    if _SAME_DAY.search(" ".join(document.low.split())) or (issue and re.search("/ ?(?:liefer|leistung)", issue.label)):
        return issued, []
    if hinted:
        return max(hinted), []
    if items:
        return _latest(items)
    if issue and (issue.use is Use.TIMED or (issue.use is Use.DATED and _TIME.search(issue.span.line.low))):
        return issued, []
    return _unlabelled_supply(mentions, document, issued)


def _unlabelled_supply(
    mentions: list[Mention], document: Document, issued: date | None
) -> tuple[date | None, list[Doubt]]:
    # A date that nothing explains matters only if it would move the supply to another month.
    unexplained = [mention for mention in mentions if mention.use in (Use.UNKNOWN, Use.ALONE, Use.TIMED)]
    for other in (mention.day for mention in unexplained):
        if issued and abs((other - issued).days) < 100 and other.month != issued.month:
            return None, [Doubt("supplied", say("The page names {day}, which may be the date of supply.", day=other))]
    happened = [
        m for m in unexplained if m.label.endswith(" am ") and issued and issued.replace(day=1) <= m.day <= issued
    ]
    if happened:
        return _latest(happened)
    unread = re.search(rf"(?:{_EXPLICIT_SUPPLY.pattern})\W{{1,4}}(?:\d|kw|q\d|{MONTH}\b)", document.low)
    return None, [Doubt("supplied", say("The page names a date of supply that could not be read."))] if unread else []


def _latest(mentions: list[Mention]) -> tuple[date, list[Doubt]]:
    last = max(mentions, key=lambda mention: mention.day)
    if last.swapped:
        reason = say("The date of supply may be {day} or {other}.", day=last.day, other=last.swapped)
        return last.day, [Doubt("supplied", reason)]
    return last.day, []


def _named_periods(document: Document, issued: date | None) -> tuple[list[date], list[date]]:
    """The last days of periods labelled as that of the supply, and of those that the invoice merely says it is for."""
    labelled, hinted = [], []
    for line in document.lines[:400]:
        for period in periods_in(line.low, issued):
            span = line.span(period.start, period.end)
            label = _label(document, span, 0)
            use = use_of(label)
            if use is Use.SUPPLIED and (period.in_words or _PERIOD_LABEL.search(label)):
                labelled.append(period.last_day)
            elif use not in (Use.OTHER, Use.DUE, Use.ORDERED) and _is_subject(span, in_words=period.in_words):
                hinted.append(period.last_day)
    return labelled, [day for day in hinted if issued and -370 < (day - issued).days < 95]


def _is_subject(period: Span, *, in_words: bool) -> bool:
    """Whether the period is named in a title, an item or a sentence about the work, and not in an advertisement."""
    if not in_words:
        return bool(re.search(r"(?:monat|fur|miete) $", period.before) and re.search(YEAR, period.low))
    about = re.search(r"rechnung|invoice|\bfu?e?r\b|\bfor\b|monat|month|miete", period.before)
    return bool(about) or any(amounts_in(period.line.low)) or len(period.cell.text) < len(period.text) + 25


def _due_by_terms(document: Document, issued: date | None) -> date | None:
    days = re.findall(
        r"(?:innerhalb|binnen|within|zahlungsziel|\bnet)\W{1,3}(?:von )?(\d{1,3}) (?:tage|days)", document.low
    )
    return issued + timedelta(max(map(int, days))) if issued and days else None
