"""A company's settings, people and audit trail."""

import json

from django.http import HttpResponse

from voran.core import audit, people
from voran.core.choices import Role
from voran.filing import verifying
from voran.web import events, links
from voran.web.door import PAGE_SIZE, Here, company_view
from voran.web.forms import company as forms


@company_view()
def settings(here: Here) -> HttpResponse:
    names = {**forms.CHANNEL_NAMES, **forms.METHOD_NAMES, **forms.RHYTHM_NAMES}
    return here.show("settings", names=names, years=here.company.tax_settings.years)


@company_view()
def members(here: Here) -> HttpResponse:
    invited = links.invitations(here.access) if here.is_owner else ()
    return here.show("people", members=people.members(here.access), invited=invited, roles=forms.ROLE_NAMES)


@company_view(post=Role.READ_ONLY)
def audit_trail(here: Here) -> HttpResponse:
    """Verifying changes nothing. It is a POST because it reads every stored file."""
    verified = verifying.verify(here.access) if here.request.method == "POST" else None
    page = here.page(range(here.company.audit_length))
    found = audit.events(here.company.pk, newest_first=True, skip=(page.number - 1) * PAGE_SIZE, limit=PAGE_SIZE)
    rows = [(each, events.told(each), json.dumps(each.data, indent=1, ensure_ascii=False)[:4000]) for each in found]
    return here.show("audit", page=page, rows=rows, verified=verified)
