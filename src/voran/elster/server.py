"""The gateway over HTTP."""

import hmac
import re
import socket
import time
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
import waitress

from voran import logs
from voran.elster.eric.backend import EricBackend
from voran.elster.journal import Journal
from voran.elster.protocol import MAX_PAYLOAD, Checked, OtherJournal, Outcome
from voran.elster.sandbox import Sandbox
from voran.elster.service import Service
from voran.text import LANGUAGES, language

THREADS = 8  # and so the most ERiC processes at a time
OPERATION_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)


def service_in(folder: Path, practice: bool) -> Service:
    return Service(Journal(folder), Sandbox(folder) if practice else EricBackend(folder))


def serve(application: "Application", listener: socket.socket) -> None:
    """Told to exit, it lets a running send finish, since a stopping container would kill the ERiC process."""
    logs.start()
    # Waitress hands on a request only when its body is complete, so half a payload is never seen.
    waitress.create_server(
        application, sockets=[listener], threads=THREADS, max_request_body_size=MAX_PAYLOAD, ident="voran"
    ).run()
    listener.close()
    while not application.idle_for(0):
        time.sleep(0.1)


class Application:
    def __init__(self, service: Service, token: str) -> None:
        self._service, self._authorization = service, f"Bearer {token}".encode()
        self._running: set[object] = set()
        self._last_used = time.time()

    def idle_for(self, seconds: float, since: float = 0) -> bool:
        return not self._running and time.time() - max(self._last_used, since) > seconds

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        answer = self._answer(environ)
        if isinstance(answer, HTTPStatus):
            words = {"status": "ok"} if answer == HTTPStatus.OK else {"error": answer.phrase}
            status, body = answer, msgspec.json.encode(words)
        else:
            status, body = HTTPStatus.OK, msgspec.json.encode(answer)
        if isinstance(answer, Outcome):
            logs.event("gateway.answered", operation=environ["PATH_INFO"].split("/")[2], outcome=answer.outcome)
        headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
        start_response(f"{status.value} {status.phrase}", headers)
        return [body]

    def _answer(self, environ: WSGIEnvironment) -> Checked | Outcome | HTTPStatus:
        if (environ["REQUEST_METHOD"], environ["PATH_INFO"]) == ("GET", "/health"):
            return HTTPStatus.OK
        if not hmac.compare_digest(environ.get("HTTP_AUTHORIZATION", "").encode(), self._authorization):
            return HTTPStatus.UNAUTHORIZED
        wanted = environ.get("HTTP_ACCEPT_LANGUAGE")
        language.set(wanted if wanted in LANGUAGES else LANGUAGES[0])
        self._running.add(request := object())
        try:
            return self._route(environ)
        except OtherJournal:
            return HTTPStatus.CONFLICT
        finally:
            self._last_used = time.time()
            self._running.remove(request)

    def _route(self, environ: WSGIEnvironment) -> Checked | Outcome | HTTPStatus:
        follows = environ.get("HTTP_VORAN_FOLLOWS") or None
        if follows and not OPERATION_ID.fullmatch(follows):
            return HTTPStatus.BAD_REQUEST
        match environ["REQUEST_METHOD"], environ["PATH_INFO"].split("/")[1:]:
            case "POST", ["check"]:
                return self._service.check(environ["wsgi.input"].read())
            case "PUT", ["operations", name] if OPERATION_ID.fullmatch(name):
                journal = environ.get("HTTP_VORAN_JOURNAL", "")
                return self._service.send(name, environ["wsgi.input"].read(), journal=journal, follows=follows)
            case "POST", ["operations", name, "settle"] if OPERATION_ID.fullmatch(name):
                return self._service.settle(name)
        return HTTPStatus.NOT_FOUND
