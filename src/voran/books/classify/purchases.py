"""The treatment of suppliers' invoices."""

from voran.books.classify import words
from voran.books.classify.case import GOODS_AREA, HOME, OTHER_MEMBERS, Case, Claim, Supply
from voran.books.classify.figures import is_farmers_rate, percent
from voran.books.classify.result import Flaw
from voran.books.classify.verdict import Verdict, nearest_rate, odd_rate
from voran.readers.records import TaxLine
from voran.text import say
from voran.vat.countries import valid_vat_id, vat_id_country
from voran.vat.treatments import GERMAN_RATES

DEDUCTIONS = ("purchase-19", "purchase-7")

_NO_VAT = Verdict("no-vat", say("The invoice shows no German VAT."))
_FOREIGN_VAT = Verdict("no-vat", say("Foreign VAT cannot be deducted in this return."))
_GOODS_OR_SERVICE = say("The invoice does not make plain whether you bought goods or a service. Choose the treatment.")


def judge_purchase(case: Case, line: TaxLine) -> Verdict:
    at_home = case.country in ("", HOME)
    if not line.is_vat and (at_home or words.INSURANCE_TAX(case.text)):
        if line.tax and case.country:
            return Verdict("no-vat", say("The tax on this invoice is not VAT."))
        return _untaxed_at_home(case, line)
    if line.tax or line.rate in GERMAN_RATES:
        return _taxed_at_home(case, line) if at_home else _taxed_abroad(case, line)
    if words.MARGIN_SCHEME(case.text) or words.TRAVEL_SCHEME(case.text):
        return Verdict("no-vat", say("A purchase under a margin scheme gives no input VAT."))
    if words.IMPORT_VAT(case.text) and at_home:
        reason = say("The invoice mentions import VAT. Book that sum as import-vat if you hold the customs assessment.")
        return Verdict("no-vat", reason, Flaw.UNCERTAIN)
    return _untaxed_at_home(case, line) if at_home else _untaxed_abroad(case, line)


def registered_at_home(case: Case) -> bool:
    """Whether a foreign supplier shows a German VAT ID or branch, as one who owes German VAT must."""
    printed = (vat_id for vat_id in case.printed_vat_ids if valid_vat_id(vat_id))
    return HOME in map(vat_id_country, (case.vat_id, *printed)) or words.GERMAN_BRANCH(case.text)


def _deduction(line: TaxLine) -> Verdict:
    reason = say("The supplier's invoice shows German VAT at {rate} %.", rate=percent(line.rate))
    return Verdict(f"purchase-{nearest_rate(line)}", reason)


def _taxed_at_home(case: Case, line: TaxLine) -> Verdict:
    deduction = _deduction(line)
    if is_farmers_rate(case, line):
        return Verdict("purchase-7", say("A farmer's flat rate is deducted as the invoice shows it (§ 24 UStG)."))
    if line.rate not in GERMAN_RATES:
        if not case.country and case.on_site and (case.invoice.currency != "EUR" or line.rate >= 20):
            return _FOREIGN_VAT
        return odd_rate(case, line, "no-vat")
    if line.rate == 19 and len(case.invoice.rates) < 2 and words.INSURANCE_TAX(case.text):
        reason = say("The 19 % may be insurance tax, which is not VAT. If it is VAT, book purchase-19.")
        return Verdict("no-vat", reason, Flaw.UNCERTAIN)
    if case.small_business and case.country:
        return deduction
    if vat_id_country(case.vat_id) not in ("", HOME) and not registered_at_home(case):
        reason = say("The supplier bills under a foreign VAT ID. Confirm that the tax is German VAT.")
        return Verdict(deduction.treatment, reason, Flaw.UNCERTAIN)
    if not case.country and (case.invoice.currency != "EUR" or words.OTHER_19_PERCENT(case.text)):
        reason = say("The supplier's country was not found. Confirm that the tax is German VAT.")
        return Verdict(deduction.treatment, reason, Flaw.UNCERTAIN)
    if all(other.tax for other in case.invoice.rates if other.net) and case.claim(line) in (
        Claim.REVERSE_CHARGE,
        Claim.SMALL_BUSINESS,
    ):
        reason = say(
            "The invoice charges VAT, yet says that the supplier owes none. "
            "Such tax cannot be deducted (§ 14c UStG), so ask for a corrected invoice."
        )
        return Verdict(deduction.treatment, reason, Flaw.CONFLICT)
    return deduction


def _untaxed_at_home(case: Case, line: TaxLine) -> Verdict:
    claim = case.claim(line)
    if claim is Claim.INTRA_EU_GOODS:
        return _acquisition(case)
    if claim is Claim.REVERSE_CHARGE:
        if case.country:
            return Verdict("purchase-reverse-charge", say("You owe the tax for a German supplier (§ 13b(2) UStG)."))
        reason = say("You owe the tax, but the supplier's country was not found. Choose the treatment.")
        return Verdict("purchase-reverse-charge", reason, Flaw.UNCERTAIN)
    explained = claim is not Claim.NONE or words.SOMEHOW_UNTAXED(case.text) or words.INSURANCE_TAX(case.text)
    beside_german_vat = any(other.tax and other.rate in GERMAN_RATES for other in case.invoice.rates)
    if case.country:
        settled = explained or beside_german_vat or case.structured or case.small_business
    else:
        # The supplier may be abroad, unless the invoice applies German law.
        settled = beside_german_vat or claim in (Claim.SMALL_BUSINESS, Claim.EXEMPT) or words.INSURANCE_TAX(case.text)
    if settled:
        return _NO_VAT
    reason = say("No VAT was found on the invoice, and no reason for that. Choose the treatment.")
    return Verdict("no-vat", reason, Flaw.UNCERTAIN)


def _taxed_abroad(case: Case, line: TaxLine) -> Verdict:
    supply = case.supply(line)
    german = line.is_vat and line.rate in GERMAN_RATES
    if german and registered_at_home(case) and (verdict := _registered_supplier(case, line, supply)):
        return verdict
    if case.on_site or (
        not german and not case.invoice.buyer.name and not case.names_us and supply is not Supply.SERVICE
    ):
        if german and words.GERMAN_VAT(case.text):
            reason = say("A foreign supplier charges German VAT without a German VAT ID. Choose the treatment.")
            return Verdict("no-vat", reason, Flaw.UNCERTAIN)
        return _FOREIGN_VAT
    if supply is Supply.SERVICE:
        reason = say(
            "A supplier in {country} charges tax on a service. You cannot deduct it, and you still owe German VAT "
            "(§ 13b UStG). Give the supplier your VAT ID and ask for a corrected invoice.",
            country=case.country,
        )
        return Verdict(_service(case).treatment, reason, Flaw.CONFLICT)
    if supply is Supply.GOODS and case.small_business:
        return _deduction(line) if german else _FOREIGN_VAT
    reason = say(
        "A supplier in {country} charges {rate} % tax, which you cannot deduct here. If it is for a service or for "
        "goods sent to you, you may owe German VAT too: ask for an invoice with your VAT ID. Otherwise book no-vat.",
        country=case.country,
        rate=percent(line.rate),
    )
    return Verdict("no-vat", reason, Flaw.CONFLICT if german and words.GERMAN_VAT(case.text) else Flaw.UNCERTAIN)


def _registered_supplier(case: Case, line: TaxLine, supply: Supply) -> Verdict | None:
    """German VAT is right on goods from a German warehouse and on a German branch's services, but on no other."""
    deduction = _deduction(line)
    if (
        words.GERMAN_BRANCH(case.text)
        or supply is Supply.GOODS
        or (supply is Supply.UNKNOWN and case.delivered_to == HOME)
    ):
        return deduction
    if supply is Supply.SERVICE and not case.on_site:
        return None
    reason = say(
        "A supplier in {country} charges German VAT under a German VAT ID. That is right for goods from a German "
        "warehouse, but seldom for a service. Confirm the treatment.",
        country=case.country,
    )
    return Verdict(deduction.treatment, reason, Flaw.UNCERTAIN)


def _untaxed_abroad(case: Case, line: TaxLine) -> Verdict:
    claim, supply = case.claim(line), case.supply(line)
    if claim is Claim.INTRA_EU_GOODS and supply is Supply.GOODS:
        return _acquisition(case)
    reverse = claim is Claim.REVERSE_CHARGE
    if not reverse and any(other.tax for other in case.invoice.rates):
        return _NO_VAT  # a visitor's tax, a deposit or a tip beside what is taxed
    if case.building_work and supply is not Supply.GOODS:
        reason = say("You owe the tax on a foreign firm's work on a building in Germany (§ 13b(2) no. 1 UStG).")
        sure = reverse and words.BUILDING_WORK(case.items)
        return Verdict("purchase-reverse-charge", reason, None if sure else Flaw.UNCERTAIN)
    if case.on_site and not reverse and supply is Supply.UNKNOWN:
        return Verdict("no-vat", say("Travel, meals and admissions abroad are taxed there, if at all."))
    if supply is Supply.GOODS:
        if case.goods_country in GOODS_AREA:
            return _acquisition(case)
        reason = say("Imported goods give input VAT only through the customs assessment, so import that too.")
        return Verdict("no-vat", reason, Flaw.UNCERTAIN if reverse else Flaw.NOTE)
    service = _service(case)
    if not reverse and (claim in (Claim.EXEMPT, Claim.SMALL_BUSINESS, Claim.NO_SUPPLY) or words.FINANCIAL(case.items)):
        reason = say(
            "This service from abroad may be exempt. If it is not, book {treatment}.", treatment=service.treatment
        )
        return Verdict("no-vat", reason, Flaw.UNCERTAIN)
    if supply is Supply.MIXED or (supply is Supply.UNKNOWN and not reverse):
        return Verdict(service.treatment, _GOODS_OR_SERVICE, Flaw.UNCERTAIN)
    if case.on_site:
        reason = say("You owe no tax on travel, meals and admissions abroad. If that is all this is, book no-vat.")
        return Verdict(service.treatment, reason, Flaw.UNCERTAIN)
    if words.PUBLICATIONS(case.items):
        reason = say("Electronic books and newspapers are taxed at 7 %. Confirm the rate.")
        return Verdict(f"{service.treatment}-7", reason, Flaw.UNCERTAIN)
    return service


def _service(case: Case) -> Verdict:
    treatment = "purchase-eu-service" if case.country in OTHER_MEMBERS else "purchase-reverse-charge"
    return Verdict(treatment, say("You owe the tax on a service from {country} (§ 13b UStG).", country=case.country))


def _acquisition(case: Case) -> Verdict:
    rate = 7 if words.REDUCED_GOODS.count(case.items) > words.NOT_REDUCED.count(case.items) else 19
    if case.delivered_to not in ("", HOME) or case.goods_country not in GOODS_AREA | {""}:
        reason = say(
            "The invoice reads like goods from the EU, but its countries do not fit that. Choose the treatment."
        )
        return Verdict(f"purchase-eu-goods-{rate}", reason, Flaw.CONFLICT)
    reason = say(
        "You owe German VAT on these goods from the EU, and the invoice does not state its rate. "
        "The items suggest {rate} %: confirm or change it.",
        rate=rate,
    )
    return Verdict(f"purchase-eu-goods-{rate}", reason, Flaw.UNCERTAIN)
