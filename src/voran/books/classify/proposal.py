"""Put the verdicts on an invoice's lines together."""

from collections.abc import Iterable

from voran.books.classify import words
from voran.books.classify.case import HOME, Case
from voran.books.classify.figures import check_figures, lines_of
from voran.books.classify.formalities import addressee_finding, formal_findings
from voran.books.classify.purchases import DEDUCTIONS, judge_purchase
from voran.books.classify.result import Classification, Finding, Flaw
from voran.books.classify.sales import EU_SALES, customer_vat_id_finding, judge_sale
from voran.books.classify.verdict import Verdict, unsupported_scheme
from voran.readers.records import Invoice, InvoiceKind, Party, TaxLine
from voran.text import Text, say
from voran.vat.treatments import TREATMENTS, Part, Side

_NO_INVOICES = {
    InvoiceKind.QUOTE: say("A quote, an order, a delivery note or a pro forma invoice is no invoice."),
    InvoiceKind.REMINDER: say("A reminder only repeats an invoice."),
    InvoiceKind.PAYMENT_RECEIPT: say("This only confirms that an invoice was paid."),
}
_UNTAXED_CATEGORIES = ("AE", "E", "G", "K", "O", "Z")


def classify(invoice: Invoice, own: Party, *, small_business: bool) -> Classification:
    """The invoice's parts by treatment. Duplicates, timing, exchange rates and the reading's doubts are not weighed."""
    case = Case(invoice, own, small_business)
    if invoice.kind in _NO_INVOICES:
        return Classification(case.side, (Part("ignore", invoice.gross or 0),), _NO_INVOICES[invoice.kind], ())
    if invoice.kind is InvoiceKind.CUSTOMS:
        return _customs(case)
    if invoice.gross is None:
        reason = say("No total was found. Book the document with its amounts.")
        return Classification(case.side, (), reason, (Finding(Flaw.UNCERTAIN, reason),))
    lines = lines_of(invoice)
    if not lines:
        return Classification(case.side, (Part("no-vat", 0),), say("The invoice is for nothing."), ())
    _check_document(case, lines)
    judge = judge_sale if case.side is Side.SALE else judge_purchase
    verdicts = [judge(case, line) for line in lines]
    if scheme := unsupported_scheme(case, lines):
        case.find(Flaw.UNSUPPORTED, scheme)
    for verdict in verdicts:
        if verdict.flaw and not scheme:
            case.find(verdict.flaw, verdict.reason)
    treatments = {verdict.treatment for verdict in verdicts}
    if small_business and case.bought and case.country == HOME and treatments <= {*DEDUCTIONS, "no-vat"}:
        case.findings = [Finding(Flaw.NOTE, finding.message) for finding in case.findings]  # no figure depends on it
    _check_parties(case, treatments)
    parts = _merged((part for pair in zip(verdicts, lines, strict=True) for part in _parts(*pair)), invoice.gross)
    return Classification(case.side, parts, scheme or _reason(verdicts, lines), tuple(case.findings))


def _reason(verdicts: list[Verdict], lines: list[TaxLine]) -> Text:
    treatments = {verdict.treatment for verdict in verdicts}
    if treatments in ({"sale-19", "sale-7"}, set(DEDUCTIONS)):
        return say("The invoice shows German VAT at 19 % and 7 %.")
    return max(zip(verdicts, lines, strict=True), key=lambda pair: abs(pair[1].net))[0].reason


def _customs(case: Case) -> Classification:
    tax = case.invoice.tax or 0
    if not tax:
        case.find(Flaw.UNCERTAIN, say("The import VAT was not found. Book its amount as import-vat."))
    if not case.small_business and (finding := addressee_finding(case, deducted=True)):
        case.findings.append(finding)
    parts = _merged([Part("import-vat", tax)], case.invoice.gross or tax)
    return Classification(Side.PURCHASE, parts, say("Customs has assessed import VAT."), tuple(case.findings))


def _check_document(case: Case, lines: list[TaxLine]) -> None:
    if case.side is None:
        case.find(Flaw.UNCERTAIN, say("It is unclear whether you are the seller or the buyer. Choose the treatment."))
    check_figures(case, lines)
    for line in lines:
        if line.tax and line.is_vat and line.category in _UNTAXED_CATEGORIES:
            message = say(
                "The invoice charges VAT in category {code}, which means none. Have it corrected.", code=line.category
            )
            case.find(Flaw.CONFLICT, message)
    if (case.invoice.gross or 0) < 0 and not case.invoice.self_billed and words.SELF_BILLING(case.text):
        message = say(
            "This credit note speaks of self-billing, so it may be revenue and no refund. Check who supplied whom."
        )
        case.find(Flaw.UNCERTAIN, message)


def _check_parties(case: Case, treatments: set[str]) -> None:
    findings: list[Finding | None] = []
    if not treatments.isdisjoint(EU_SALES):
        findings.append(customer_vat_id_finding(case))
    deducted = not case.small_business and not treatments.isdisjoint(DEDUCTIONS)
    owed = any(TREATMENTS[name].tax_on_top for name in treatments)
    # An invoice from Germany without VAT can be an own one under a name that Voran does not know.
    maybe_sold = treatments == {"no-vat"} and case.country == HOME and not words.INSURANCE_TAX(case.text)
    if case.side is Side.PURCHASE and (deducted or owed or maybe_sold):
        findings.append(addressee_finding(case, deducted=deducted))
    if case.side is Side.PURCHASE and deducted:
        findings += formal_findings(case)
        if words.STANDING(case.text):
            message = say(
                "This is a Dauerrechnung. Once you book it, it counts for each month in which you pay its sum."
            )
            findings.append(Finding(Flaw.UNCERTAIN, message))
    case.findings += filter(None, findings)


def _parts(verdict: Verdict, line: TaxLine) -> list[Part]:
    treatment = TREATMENTS[verdict.treatment]
    if treatment.tax_on_top:
        return [Part(treatment.name, line.net), Part("no-vat", line.tax)]
    # Tax that is neither German VAT nor taken off for Kz 45 is just part of the price.
    inside = treatment.rate or treatment.base_kz == "45"
    return [Part(treatment.name, line.net + line.tax, line.tax if inside else 0)]


def _merged(parts: Iterable[Part], gross: int) -> tuple[Part, ...]:
    """One part for each treatment. What the lines leave of the gross carries no VAT."""
    sums: dict[str, Part] = {}
    for part in parts:
        before = sums.get(part.treatment, Part(part.treatment, 0))
        sums[part.treatment] = Part(part.treatment, before.gross + part.gross, before.tax + part.tax)
    sums.pop("no-vat", None)
    rest = Part("no-vat", gross - sum(part.gross for part in sums.values()))
    return tuple(part for part in (*sums.values(), rest) if part.gross or part.tax) or (rest,)
