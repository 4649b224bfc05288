"""The caller, the company's settings, its people and its audit log."""

from datetime import date, datetime
from typing import Any

import msgspec
from django.db import transaction
from ninja import Path, Query
from pydantic import BaseModel, Field

from voran.api import tokens
from voran.api.guard import DONE, Call, Routes
from voran.api.scopes import Scope
from voran.api.shapes.common import Day, Input, Page, PeriodText, Window, Words, Year
from voran.core import audit, companies, people
from voran.core.access import Access
from voran.core.choices import Channel, Role
from voran.core.models import Company as Stored
from voran.errors import NotFound
from voran.filing import verifying
from voran.vat.periods import Period
from voran.vat.settings import Method, Rhythm

routes = Routes("Company")


class Me(BaseModel):
    email: str
    role: Role = Field(description="The person's, or the lower one that the token's scopes need.")
    company: int
    token: int
    scopes: list[Scope] = Field(description="Those of the token's scopes that the role allows now.")
    expires: date | None


class YearSettings(BaseModel):
    year: int
    method: Method
    period: Rhythm
    extension: bool
    small_business: bool
    left_scheme: date | None


class Company(BaseModel):
    id: int
    name: str
    street: str
    postcode: str
    city: str
    land: str
    tax_number: str
    start: date
    vat_id: str
    ibans: list[str]
    office_iban: str
    channel: Channel
    years: list[YearSettings]


class ProfileChange(Input):
    name: Words | None = None
    street: Words | None = None
    postcode: Words | None = None
    city: Words | None = None
    land: Words | None = None
    tax_number: Words | None = None
    start: PeriodText | None = None
    vat_id: Words | None = None
    ibans: list[Words] | None = Field(None, max_length=100)
    office_iban: Words | None = None
    channel: Channel | None = None


class YearChange(Input):
    method: Method | None = None
    period: Rhythm | None = None
    extension: bool | None = None
    small_business: bool | None = None
    left_scheme: Day | None = Field(None, description="null takes it back.")


class Person(BaseModel):
    email: str
    name: str
    role: Role


class RoleChange(Input):
    email: Words
    role: Role | None = Field(description="null takes the role away.")


class Event(BaseModel):
    number: int
    at: datetime
    actor: str
    action: str
    data: dict[str, Any]
    previous: str


class Verified(BaseModel):
    intact: bool
    events: int
    files: int
    filings: int
    head: str
    faults: list[str]


@routes.add("GET /me", Scope.READ, Me)
def show_caller(request: Call) -> object:
    token, role = request.token, request.auth.role
    scopes = [each for each in token.scopes if role.includes(Scope(each).role)]
    facts = {"company": token.company_id, "token": token.pk, "expires": token.expires}
    return {"email": token.person.email, "role": role, "scopes": scopes, **facts}


@routes.add("DELETE /me/token", Scope.READ, None)
def revoke_own_token(request: Call) -> object:
    tokens.revoke(request.auth, request.token.pk)
    return DONE


def _company(company: Stored) -> object:
    years = msgspec.to_builtins(company.tax_settings.years)
    return {"id": company.pk, **msgspec.to_builtins(companies.profile_of(company)), "years": years}


@routes.add("GET /company", Scope.READ, Company)
def show_company(request: Call) -> object:
    return _company(request.auth.company())


@routes.add("PATCH /company", Scope.ADMIN, Company)
def change_company(request: Call, change: ProfileChange) -> object:
    start = {"start": Period.parse(change.start).start} if change.start else {}
    return _company(companies.change_profile(request.auth, change.given() | start))


@routes.add("PATCH /company/years/{year}", Scope.ADMIN, Company)
def change_year(request: Call, year: Path[Year], change: YearChange) -> object:
    """The change holds from this year until the next that has settings of its own."""
    left = change.model_dump(include={"left_scheme"}, exclude_unset=True)
    return _company(companies.change_year(request.auth, year, change.given() | left))


def _people(access: Access) -> list[dict[str, str]]:
    return [
        {"email": each.person.email, "name": each.person.name, "role": each.role} for each in people.members(access)
    ]


@routes.add("GET /people", Scope.READ, Page[Person])
def list_people(request: Call, window: Query[Window]) -> object:
    return window.of(_people(request.auth))


@routes.add("PATCH /people", Scope.ADMIN, None)
def change_role(request: Call, change: RoleChange) -> object:
    """New people are invited in the web app, since an address alone does not prove who holds it."""
    email = people.checked_email(change.email)
    with transaction.atomic():
        if all(each["email"] != email for each in _people(request.auth)):
            raise NotFound("{email} has no role in this company. Invite them in the web app.", email=email)
        people.set_role(request.auth, email, change.role)
    return DONE


@routes.add("GET /audit", Scope.READ, Page[Event])
def list_audit_events(request: Call, window: Query[Window]) -> object:
    """Newest first."""
    company = request.auth.company()
    events = audit.events(company.pk, newest_first=True, skip=window.offset, limit=window.limit)
    return window.page([msgspec.structs.asdict(each) for each in events], company.audit_length)


@routes.add("GET /verify", Scope.READ, Verified)
def verify(request: Call) -> object:
    """Checks the audit log's chain, the stored files and the filed payloads."""
    found = verifying.verify(request.auth)
    return msgspec.structs.asdict(found) | {"intact": not found.faults, "faults": [str(each) for each in found.faults]}
