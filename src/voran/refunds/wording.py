"""What a request in German or English says: numbers, amounts, a reason, and whether it asks for money at all."""

import re
from decimal import Decimal

from voran.errors import Refused
from voran.readers.typed import typed_amount
from voran.refunds.reasons import Reason


def _any(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE)


_EURO = r"(?:€|(?<![a-z])eur(?:os?)?(?![a-zäöü]))"
_FIGURE = r"(?<![0-9.,])[0-9](?:[0-9.,]{0,13}[0-9])?"
_DATE = re.compile(r"\b[0-3]?[0-9]\.[01]?[0-9]\.(?:(?:20)?[0-9]{2}\b)?|\b20[0-9]{2}-[01][0-9]-[0-3][0-9]\b")
_AMOUNT = _any(
    rf"({_FIGURE})(?:[,.]-+)? ?{_EURO}(?! ?[0-9])|{_EURO} ?({_FIGURE})"
    r"|(?<![0-9.,/-])([0-9]{1,6}[.,][0-9]{2})(?![0-9]|[.,][0-9]| ?%)"
)
_PERCENT = _any(r"(?<![0-9.,])([0-9]{1,3}(?:[.,][0-9])?) ?(?:%|prozent|per ?cent)(?! ?(?:mwst|ust|vat|mehrwert))")
_HALF = _any(r"\bhälfte\b|\bhalben (?:kauf)?(?:preis|betrag)|\bhalf\b(?! an? (?:hour|year|month))")
_FOREIGN = _any(r"[$£]|\b(?:usd|gbp|chf|dollars?|franken|pounds)\b")
_IN_WORDS = _any(rf"{_EURO}|prozent|per ?cent|drittel|viertel|\ba (?:third|quarter)")
_MONEY_BACK = (
    r"(?:rück|rueck|zurück)?erstatt|refund|reimburs|money back|pay (?:\w+ ){0,3}back|geld (?:\w+ ){0,3}zur(?:ü|ue)ck"
    r"|r(?:ü|ue)ck(?:zu)?(?:zahl|überweis|ueberweis|buch)|gutschreib|gutschrift|mein geld|my money"
    r"|\bcredit\b(?! card)|nachlass"
    r"|(?:€|euro?|betrag|preis|hälfte|%) (?:\w+ ){0,3}zur(?:ü|ue)ck|(?:€|euros?|[0-9]|%|half|payment) back"
)
_UNDOES = rf"{_MONEY_BACK}|widerruf|stornier|\bstorno|\bcancel|rücktritt|trete [^.]{{0,30}}zurück"
_ASKS = _any(_UNDOES)
_WISHES = _any(
    r"\b(?:bitten?|möchten?|hätten?|will|wollen|erwarten?|forder[en]|verlangen?|wünschen?|hiermit|trete|widerrufen?"
    r"|könn\w+ (?:sie|ihr)|kannst|würden|wenn sie|please|pls|want|like|need|request|expect|kindly|hereby"
    r"|(?:can|could|would|will) (?:you|i|we)|if you (?:could|would))\b"
    rf"|^\W*(?:{_UNDOES})|[,:] ?(?:refund|cancel)\b"
)
_ENQUIRES = _any(r"^\W*(?:what|how|which|was|wie(?! besprochen| vereinbart| telefon)|welche|gibt es)\b.*\?")
_DECLINES = _any(
    r"\b(?:kein\w*|no|don'?t|do not|doesn'?t|not (?:want|need|asking)|statt|anstatt|anstelle|instead of|rather than)"
    rf" (?:(?:an?|any|the|my|einer?|der|das|want|need|for|to|issue) ){{0,3}}(?:{_UNDOES})"
    rf"|\bnicht (?:mehr )?(?:{_UNDOES})|(?:{_UNDOES})\w* (?:brauche|möchte|will|ist|is)\w* (?:ich |wir )?(?:nicht|not)"
)
_WITHDRAWS = _any(
    r"\b(?:ignor|disregard|forget|withdraw|retract|cancel|take back)\w* (?:my|our|the|this|that) (?:(?!and )\w+ ){0,2}"
    r"(?:request|claim|complaint|refund)"
    r"|never ?mind|no longer (?:(?:need|want)\w* (?:an?|the|my) (?:refund|money)|necessary|required)"
    r"|\b(?:ignorieren?|vergessen|vergiss) (?:\w+ ){0,4}\w*(?:anfrage|antrag|erstattung|reklamation|mail|nachricht)"
    r"|(?:anfrage|antrag|erstattung|reklamation|widerruf|stornierung)\w* [^.!?]{0,60}(?:ignorieren|vergessen)"
    r"|\b(?:zieh|nehm)en? [^.!?]{0,40}(?:anfrage|antrag|forderung|reklamation|widerruf|stornierung)[^.!?]{0,60}zurück"
    r"|\bhat sich [^.!?]{0,40}erledigt|gegenstandslos|hinfällig|nicht mehr (?:nötig|notwendig|erforderlich)"
)
_IF = _any(
    r"\b(?:falls|wenn|sofern|sollten? (?:d\w+|es|sie|ich)|if|unless|in case)\b"
    r"(?! (?:\w+ )?(?:möglich|geht|possible)| you (?:please|don'?t mind))"
)
_OTHERWISE = _any(r"\b(?:andernfalls|anderenfalls|ansonsten|sonst|otherwise|or else|failing that)\b")
_PART = _any(
    r"teil(?:weise|betrag|erstatt|rück|storn)|anteilig|\beinen teil|partial|\bpart of|differen[zc]|versandkosten"
    r"|\bporto|shipping (?:cost|fee|charge)|postage|\bone of|\b(?:ein|eine[rsn]?|eins|zwei|drei) (?:der|von)\b"
    r"|\b(?:two|three) of|\bout of (?!stock)|\bvon den (?:zwei|drei|vier|fünf|sechs|beiden|[0-9])"
    r"|nachlass|rabatt|discount|\bnur (?:de[nr]|die|das|für)\b|\b(?:only|just) (?:the|for)\b"
)
_WHOLE = _any(r"\b(?:vollen?|vollständig\w*|komplett\w*|gesamten?|ganzen?|alles|full|whole|entire|everything)\b")
_SENTENCES = re.compile(r"(?<=[!?])\s|(?<![Nn][ro]\.)(?<=\.)\s|\n")
_CLAUSES = re.compile(r"[.!?;,](?:\s|$)|\n| (?:aber|but|und|and) ")
# Where several fit, the earlier wins: goods that came broken are also sent back.
_REASONS = {
    Reason.DUPLICATE: _any(
        r"doppelt|zweimal|2x (?:bestellt|abgebucht)|twice|duplicate|double[- ]?(?:charg|bill|order)"
    ),
    Reason.DAMAGED: _any(
        r"kaputt|defekt|besch(?:ä|ae)dig|[zg]e?r?brochen|zerkratzt|kratzer|\briss|gerissen|\bdelle|undicht"
        r"|mangel|mängel|funktioniert nicht|geht nicht|broke|damag|defect|faulty|crack|scratch|shatter|\bdent|leak"
        r"|\btorn|gesprungen|chipped|(?:doesn'?t|does not|stopped|not) work"
    ),
    Reason.NOT_RECEIVED: _any(
        r"\b(?:nie|nicht|nichts) (?:\w+ ){0,3}(?:angekommen|erhalten|geliefert|bekommen|zugestellt)"
        r"|\bkam (?:\w+ )?(?:nie|nicht) an|verloren|\bfehlt"
        r"|(?:never|not|n't|nothing) (?:\w+ ){0,2}(?:arriv|turn|receiv|deliver|came|got|show)|\blost\b|missing"
    ),
    Reason.WRONG_ITEM: _any(r"falsche|nicht wie beschrieben|entspricht nicht|wrong|not as described|different"),
    Reason.CANCELLED: _any(
        r"widerruf|storn|retour|zur(?:ü|ue)ck ?ge(?:schickt|sendet|sandt)|rücksend|rückgabe|kündig"
        r"|abgesagt|rücktritt|gefällt|passt nicht"
        r"|cancel|return|withdraw|changed \w+ mind|sent (?:\w+ ){0,2}back|no longer (?:need|want)"
    ),
}


def asks_for_money(text: str) -> bool:
    """To mention a refund is not to ask for one: the sentence must also wish for it, or name its sum."""
    sentences = (each for each in _SENTENCES.split(text) if _ASKS.search(each) and not _ENQUIRES.search(each))
    wished = any((_WISHES.search(each) or amounts_in(each, 100)) and not _is_conditional(each) for each in sentences)
    text = text.replace("’", "'")
    return wished and not _DECLINES.search(text) and not _WITHDRAWS.search(text)


def _is_conditional(sentence: str) -> bool:
    """The refund hangs on something else. In “I keep it if you refund 10 %”, it is itself the condition."""
    if (otherwise := _OTHERWISE.search(sentence)) and not _ASKS.search(sentence[: otherwise.start()]):
        return True
    if not (condition := _IF.search(sentence)):
        return False
    before, rest = sentence[: condition.start()], sentence[condition.end() :]
    return bool(_ASKS.search(before)) or not before.strip() or not _ASKS.search(rest.partition(",")[0])


def reason_in(text: str) -> Reason:
    return next((reason for reason, words in _REASONS.items() if words.search(text.replace("’", "'"))), Reason.OTHER)


def without_figures(text: str) -> str:
    """What is left to name an order, once dates, amounts and percentages are gone."""
    return _PERCENT.sub(" x ", _AMOUNT.sub(" x ", _DATE.sub(" x ", text)))


def amounts_in(text: str, paid: int) -> list[int | None]:
    """Each sum that the text states, or gives as a share of `paid`. None is one that can be read in two ways."""
    text = _DATE.sub(" x ", text)
    shares = [Decimal(each.replace(",", ".")) for each in _PERCENT.findall(text)]
    if _HALF.search(text):
        shares.append(Decimal(50))
    stated = [_cents("".join(groups)) for groups in _AMOUNT.findall(text)]
    return list(dict.fromkeys([*stated, *(int(paid * each / 100 + Decimal("0.5")) for each in shares)]))


def _cents(written: str) -> int | None:
    try:
        return typed_amount(written)
    except Refused:
        return None


def amount_asked(text: str, paid: int, refundable: int) -> int | None:
    """None where it would be a guess."""
    stated = amounts_in(text, paid)
    if None in stated or _FOREIGN.search(text) or _IN_WORDS.search(without_figures(text)):
        return None
    asking = [clause for clause in _CLAUSES.split(text) if _ASKS.search(clause)]
    beside = {cents for clause in asking for cents in amounts_in(clause, paid)}
    whole, part = any(map(_WHOLE.search, asking)), _PART.search(text)
    if whole and not beside:
        return refundable
    # The order's own sum is often named beside the one that is asked for.
    if candidates := (beside - {paid}) or beside or (set(stated) - {paid}):
        return candidates.pop() if len(candidates) == 1 else None
    return None if part else refundable
