"""What every request to the API passes: its token, its scope and its size."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from ninja import Router, Status
from ninja.security import HttpBearer

from voran.api import tokens
from voran.api.models import Token
from voran.api.scopes import Scope
from voran.api.shapes.common import Error, check_texts
from voran.core.access import Access
from voran.core.audit import sha256
from voran.errors import Forbidden, Refused
from voran.readers.limits import MEGABYTE

BODY_BYTES = MEGABYTE
FAILURES, PAUSE_SECONDS = 20, 60  # so many wrong tokens from one address, and it has to wait
_TRUST_SECONDS = 24 * 3600
DONE = Status(204, None)
F = TypeVar("F", bound=Callable[..., Any])


class Unauthenticated(Refused):
    pass


class Throttled(Refused):
    pass


class TooLarge(Refused):
    pass


class Call(HttpRequest):
    """A request that has passed."""

    auth: Access
    token: Token


class Bearer(HttpBearer):
    def __init__(self, scope: Scope, most_bytes: int) -> None:
        super().__init__()
        self.scope, self.most_bytes = scope, most_bytes

    def authenticate(self, request: HttpRequest, token: str) -> Access:
        found, access = _recognised(token.strip(), request.META.get("REMOTE_ADDR", ""))
        if self.scope not in found.scopes:
            raise Forbidden("This needs a token with the scope {scope}.", scope=self.scope)
        access.require(self.scope.role)
        length = request.META.get("CONTENT_LENGTH") or "0"
        if not length.isdecimal() or len(length) > 18 or int(length) > self.most_bytes:
            raise TooLarge("This request may hold at most {most} MB.", most=self.most_bytes // MEGABYTE)
        check_texts([request.path, dict(request.GET.lists())])
        vars(request)["token"] = found
        return access


def _recognised(secret: str, address: str) -> tuple[Token, Access]:
    """A token that has worked before is not held up by someone else's failures at the same address."""
    failures, known = (sha256(text.encode(errors="replace")) for text in (f"address {address}", f"token {secret}"))
    if cache.get(failures, 0) >= FAILURES and not cache.get(known):
        raise Throttled("Too many requests had a wrong token. Wait a minute.")
    if found := tokens.recognise(secret):
        cache.set(known, True, _TRUST_SECONDS)
        return found
    cache.delete(known)
    cache.set(failures, cache.get(failures, 0) + 1, PAUSE_SECONDS)
    raise Unauthenticated("The token is unknown, expired or revoked.")


class Routes:
    """Routes that cannot be declared without a scope."""

    def __init__(self, tag: str) -> None:
        self.router = Router(tags=[tag])

    def add(self, route: str, scope: Scope, response: Any, *, most_bytes: int = BODY_BYTES) -> Callable[[F], F]:
        """`route` is a method and a path. `response` is a shape, None for no content, or a file's media type."""
        method, path = route.split()
        extra: dict[str, Any] = {"x-scope": str(scope)}
        if isinstance(response, str):
            extra["responses"] = {200: {"content": {response: {"schema": {"type": "string", "format": "binary"}}}}}
        ok = {200: None} if isinstance(response, str) else {204 if response is None else 200: response}

        def declare(view: F) -> F:
            self.router.add_api_operation(
                path,
                [method],
                view,
                auth=Bearer(scope, most_bytes),
                response={**ok, frozenset({400, 401, 403, 404, 409, 413, 422, 429}): Error},
                operation_id=view.__name__,
                openapi_extra=extra,
                exclude_unset=True,
            )
            return view

        return declare


def attachment(name: str, data: bytes, media_type: str = "application/octet-stream") -> HttpResponse:
    disposition = content_disposition_header(True, name.rpartition("/")[2]) or "attachment"
    return HttpResponse(data, content_type=media_type, headers={"Content-Disposition": disposition})
