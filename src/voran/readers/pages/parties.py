"""Who sells and who buys. Each hint adds to a party's standing as the one who wrote the document."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz import fuzz

from voran.readers.pages.addresses import LEGAL_FORM, Address, addresses, is_name
from voran.readers.pages.identifiers import Identifier, identifiers
from voran.readers.pages.layout import Document, Span, fold
from voran.readers.records import Doubt, Party
from voran.text import say
from voran.vat.countries import EU, compact_vat_id, vat_id_country

_CLEAR_LEAD = 2.5
_GERMAN = re.compile(
    r"stra(?:s|ss|b)e|str\.|weg\b|platz|allee|ring\b|gasse|gmbh|damm\b|ufer\b|markt\b|graben|\b(?:am|im|an der) "
)


@dataclass(eq=False)
class Entity:
    """One business, however often the page prints it."""

    name: str
    addresses: list[Address] = field(default_factory=list)
    identifiers: list[Identifier] = field(default_factory=list)
    standing: float = 0
    is_own: bool = False


class Parties(NamedTuple):
    seller: Party
    buyer: Party
    delivered_to: str
    doubts: tuple[Doubt, ...]


def parties(document: Document, own: Party | None, *, self_billed: bool) -> Parties:
    found = addresses(document)
    entities = _entities([address for address in found if address.role != "delivery"] or found, document, own)
    marks = list(identifiers(document))
    _weigh_places(entities, document, self_billed=self_billed)
    if own:
        _weigh_identity(entities, marks, document, own, self_billed=self_billed)
    issuer, addressee = _sides(entities, document)
    _hand_out(marks, issuer, addressee, own, self_billed=self_billed)
    seller, buyer = (addressee, issuer) if self_billed else (issuer, addressee)
    delivered = next((_country_of(a) for a in found if a.role == "delivery" and not _is_payee(a, document)), "")
    doubts = _doubts(issuer, addressee, entities) if own else ()
    return Parties(_party(seller, own, document), _party(buyer, own, document), delivered, doubts)


def _is_payee(address: Address, document: Document) -> bool:
    start = address.first.line.index
    return any("zahlungsempf" in line.low for line in document.lines[max(0, start - 3) : start])


def _key(name: str) -> str:
    plain = re.sub(r"(?<=[aou])e", "", LEGAL_FORM.sub("", fold(name))).replace("ss", "s")
    return re.sub(r"[^a-z0-9]", "", plain)


def _same_name(one: str, other: str) -> bool:
    short, long = sorted((_key(one), _key(other)), key=len)
    return bool(short) and (fuzz.ratio(short, long) >= 90 or (len(short) >= 8 and short in long))


def _is_own(address: Address, own: Party) -> bool:
    if any(_same_name(text, own.name) for text in [address.name, *address.lines[:-2]]):
        return True
    # The owner's own name, or a trade name, at the company's address.
    place = _key(" ".join(address.lines[-2:])).replace("strase", "str")
    words = set(re.findall(r"[a-z]{4,}", LEGAL_FORM.sub("", fold(own.name))))
    at_home = fuzz.partial_ratio(place, _key(own.address).replace("strase", "str")) >= 95 and len(place) > 10
    return at_home and bool(own.address) and (not address.name or any(word in address.low for word in words))


def _entities(found: list[Address], document: Document, own: Party | None) -> list[Entity]:
    entities: list[Entity] = []
    for address in found[:40]:
        mine = bool(own and _is_own(address, own))
        for entity in entities:
            same_place = not (address.name and entity.name) and _key(address.lines[-1]) in _key(entity.addresses[0].low)
            if entity.is_own == mine and (mine or _same_name(entity.name, address.name) or same_place):
                break
        else:
            entities.append(entity := Entity(address.name, is_own=mine))
        entity.addresses.append(address)
        if not entity.name or (LEGAL_FORM.search(fold(address.name)) and not LEGAL_FORM.search(fold(entity.name))):
            entity.name = address.name
    if own and not any(entity.is_own for entity in entities) and _mentions(document, own.name):
        entities.append(Entity(own.name, is_own=True))
    return entities


def _mentions(document: Document, name: str) -> list[Span]:
    key = _key(name)
    lines = document.lines[:150] + document.lines[150:][-40:]
    return [
        cell for line in lines for cell in line.cells if key and len(cell.text) >= len(key) and key in _key(cell.text)
    ]


def _weigh_places(entities: list[Entity], document: Document, *, self_billed: bool) -> None:
    """Labels, and where letters put the sender: on top, over the window, in the footer."""
    placed = [(address, entity) for entity in entities for address in entity.addresses]
    for entity in entities:
        roles = {address.role for address in entity.addresses}
        entity.standing += (-6 if self_billed else 6) * (("seller" in roles) - ("buyer" in roles))
        plain = [address for address in entity.addresses if not address.role]
        entity.standing += 1.5 * any(address.inline for address in plain)
        entity.standing += 2 * any(_in_footer(address.first, document) for address in plain)
        if entity.is_own and not entity.addresses:
            cells = _mentions(document, entity.name)
            entity.standing += 3 * any(cell.line.index < 2 or _in_footer(cell, document) for cell in cells) - 2
    for sender, entity in placed:
        under = [
            other
            for address, other in placed
            if sender.inline and other is not entity and not address.inline and _is_right_under(address, sender)
        ]
        if under:
            entity.standing += 2
            under[0].standing -= 2
    _weigh_head(placed)


def _weigh_head(placed: list[tuple[Address, Entity]]) -> None:
    head = sorted(
        (pair for pair in placed if not pair[0].first.line.page and pair[0].role != "delivery"),
        key=lambda pair: pair[0].first.line.index,
    )
    other = next((pair for pair in head if pair[1] is not head[0][1]), None)
    if not other:
        return
    first, second = head[0][0], other[0]
    if second.first.top > first.last.top:
        head[0][1].standing += 3
    elif not (first.role or second.role):  # side by side, the window is on the left
        max(head[0], other, key=lambda pair: pair[0].first.left)[1].standing += 1


def _is_right_under(block: Address, sender: Address) -> bool:
    top, line = block.first, sender.last
    near = 0 < top.top - line.top < 5 * top.height and abs(top.left - line.left) < 3 * top.height
    return near and top.line.page == line.line.page


def _in_footer(span: Span, document: Document) -> bool:
    """Under the last amount of its page."""
    rest = document.lines[span.line.index :][:15]
    before = document.lines[: span.line.index][-60:]
    amount = re.compile(r"\d[.,]\d\d(?![\d.])")
    later = [
        line for line in rest if line.page == span.line.page and amount.search(line.text) and "kapital" not in line.low
    ]
    return (
        not later and len(rest) > 0 and any(amount.search(line.text) for line in before if line.page == span.line.page)
    )


def _belongs(mark: Identifier, own: Party) -> bool:
    if mark.sort == "tax_number":
        digits, mine = (re.sub(r"\D", "", number) for number in (mark.value, own.tax_number))
        # The form with 13 digits puts a zero after the tax office's number.
        return bool(mine) and digits[-8:] == mine[-8:]
    return mark.value in (compact_vat_id(own.vat_id), *own.ibans)


def _weigh_identity(
    entities: list[Entity], marks: list[Identifier], document: Document, own: Party, *, self_billed: bool
) -> None:
    """The issuer must print its tax ID, and asks for money on its own account."""
    mine = next((entity for entity in entities if entity.is_own), None)
    if not mine:
        if not any(_belongs(mark, own) for mark in marks):
            return
        entities.append(mine := Entity(own.name, is_own=True))
    for sorts, weight in ((("vat_id", "tax_number"), 2.5), (("iban",), 3)):
        relevant = [mark for mark in marks if mark.sort in sorts]
        if any(mark.addressees and _belongs(mark, own) for mark in relevant):
            mine.standing -= weight
        elif not self_billed:
            loose = [mark for mark in relevant if not mark.addressees and not _is_in_block(mark, entities)]
            owners = {_belongs(mark, own) for mark in loose}
            # An account that Voran does not know may still be the company's.
            foreign = weight if sorts != ("iban",) else 1.5
            mine.standing += weight * (owners == {True}) - foreign * (owners == {False})
    if not any(entity.addresses for entity in entities if entity is not mine) and not _mentions(document, own.name)[1:]:
        mine.standing -= 0.5


def _is_in_block(mark: Identifier, entities: list[Entity]) -> bool:
    """An ID right under the addressee's block says nothing about who wrote the page."""
    return any(
        _follows(mark, a) for entity in entities for a in entity.addresses if a.role == "buyer" or entity.standing < 0
    )


def _follows(mark: Identifier, address: Address) -> bool:
    span, last = mark.span, address.last
    if (
        span.line.page != last.line.page
        or not address.first.top - span.height <= span.top < last.bottom + 4.5 * last.height
    ):
        return False
    return (
        span.line is last.line
        if address.inline
        else min(address.first.left, last.left) - 2 * last.height <= span.left
        and span.cell.left < last.left + 3 * last.height
    )


def _sides(entities: list[Entity], document: Document) -> tuple[Entity, Entity]:
    ranked = sorted(entities, key=lambda entity: -entity.standing)
    if len(ranked) > 1:
        mine = next((entity for entity in ranked[1:] if entity.is_own), None)
        return ranked[0], mine or min(ranked[1:], key=lambda entity: entity.standing)
    if ranked and (ranked[0].standing > 0 or (ranked[0].standing == 0 and not ranked[0].is_own)):
        ranked[0].name = ranked[0].name or _letterhead(document, "")
        return ranked[0], Entity("")
    addressee = ranked[0] if ranked else Entity("")
    return Entity(_letterhead(document, addressee.name)), addressee


def _letterhead(document: Document, other: str) -> str:
    """The issuer's name where it has no address in the text."""
    cells = [cell for line in document.lines[:6] + document.lines[6:][-12:] for cell in line.cells]
    names = [cell for cell in cells if is_name(cell) and len(cell.text) < 60 and not _same_name(cell.text, other)]
    formal = [cell for cell in names if LEGAL_FORM.search(cell.low) and not cell.low.endswith((" ab.", " ab"))]
    on_top = [cell for cell in names if cell.line.index < 2 and not re.search(r"\d", cell.text)]
    return next((cell.text.strip(" *") for cell in formal + on_top), "")


def _hand_out(
    marks: list[Identifier], issuer: Entity, addressee: Entity, own: Party | None, *, self_billed: bool
) -> None:
    for mark in marks:
        mine = next((entity for entity in (issuer, addressee) if entity.is_own), None)
        country = vat_id_country(mark.value) if mark.sort == "vat_id" else ""
        by_country = [e for e in (issuer, addressee) if country and country in map(_country_of, e.addresses)]
        blocks = [(a.last.top, e) for e in (issuer, addressee) for a in e.addresses if _follows(mark, a)]
        if own and mine and _belongs(mark, own):
            owner = mine
        elif mine and own and mark.sort == "vat_id" and own.vat_id and country != "DE":
            owner = addressee if mine is issuer else issuer
        elif mark.addressees or (self_billed and mark.sort == "iban"):
            owner = addressee
        elif blocks and mark.sort != "iban":
            owner = max(blocks, key=lambda pair: pair[0])[1]
        else:
            owner = (
                by_country[0]
                if len(by_country) == 1 and issuer.addresses and addressee in by_country and _has(marks, mark)
                else issuer
            )
        owner.identifiers.append(mark)


def _has(marks: list[Identifier], mark: Identifier) -> bool:
    """Whether the page has another VAT ID that can be the issuer's."""
    return any(other.sort == "vat_id" and other.value != mark.value for other in marks)


def _country_of(address: Address) -> str:
    return address.country or ("DE" if re.match(r"\d{5}", address.lines[-1]) and _GERMAN.search(address.low) else "")


def _party(entity: Entity, own: Party | None, document: Document) -> Party:
    def values(sort: str) -> list[str]:
        return list(dict.fromkeys(mark.value for mark in entity.identifiers if mark.sort == sort))

    vat_id, tax_number = next(iter(values("vat_id")), ""), next(iter(values("tax_number")), "")
    by_id = vat_id_country(vat_id)
    stated = next((address.country for address in entity.addresses if address.country), "")
    usual = next(filter(None, map(_country_of, entity.addresses)), "")
    domestic = entity.addresses and re.match(r"\d{5} ", entity.addresses[0].lines[-1]) and "rechnung" in document.low
    country = stated or usual or (by_id if by_id in EU | {"GB", "CH", "NO"} else "")
    name = entity.name
    if own and entity.is_own:
        name = (
            name
            if _same_name(name, own.name) and LEGAL_FORM.findall(fold(name)) != LEGAL_FORM.findall(fold(own.name))
            else own.name
        )
    return Party(
        name=name,
        address=", ".join(max(entity.addresses, key=lambda a: (bool(a.role), len(a.lines) > 1)).lines)
        if entity.addresses
        else "",
        country=country or ("DE" if domestic or tax_number else ""),
        vat_id=vat_id,
        tax_number=tax_number,
        ibans=tuple(values("iban")),
    )


def _doubts(issuer: Entity, addressee: Entity, entities: list[Entity]) -> tuple[Doubt, ...]:
    if issuer.is_own or addressee.is_own:
        clear = issuer.standing - addressee.standing >= _CLEAR_LEAD
    else:
        # On the company's own letterhead its name may be a picture; then the only address is the customer's.
        clear = bool(issuer.identifiers) or len(entities) != 1 or issuer.standing > 0 or _heads_page(issuer)
    return () if clear else (Doubt("parties", say("The page leaves open who is the seller and who the buyer.")),)


def _heads_page(entity: Entity) -> bool:
    """As on a till receipt, which is centred."""
    return any(
        a.first.line.index < 3 and abs(a.first.left - a.last.left) > 0.2 * a.last.height for a in entity.addresses
    )
