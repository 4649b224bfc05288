"""Foreign amounts in euros, by the BMF's monthly averages (§ 16(6) UStG)."""

from collections.abc import Iterable
from datetime import date

from voran.books.concerns import BlockerType, Concern
from voran.readers.records import Rate
from voran.text import say
from voran.vat.money import share


class ExchangeRates:
    def __init__(self, rates: Iterable[Rate]) -> None:
        """Of two rates for one month, the later in the list holds."""
        self.known = {(rate.currency, rate.year, rate.month): rate for rate in rates}

    def in_euros(self, cents: int, currency: str, day: date) -> int | None:
        if currency == "EUR":
            return cents
        rate = self.known.get((currency, day.year, day.month))
        if rate is None:
            return None
        units, euros = rate.per_euro.as_integer_ratio()
        return share(cents, euros, units)


def missing_rate(currency: str, day: date) -> Concern:
    month = f"{day:%Y-%m}"
    return Concern(
        BlockerType.MISSING_EXCHANGE_RATE,
        say("The BMF's rate for {currency} in {month} is missing.", currency=currency, month=month),
        command=f"voran rate {currency if currency.isalpha() else 'CURRENCY'} {month} UNITS_PER_EURO",
    )
