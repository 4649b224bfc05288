"""A model's server on loopback that speaks the OpenAI and the Anthropic protocol, and says what a test tells it to."""

import json
import time
from contextlib import suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple

from voran.agents import endpoints, policies
from voran.agents.workflow import named
from voran.core.access import locked
from voran.core.choices import Role

FLOOD, TRICKLE, CUT_OFF, REDIRECT, NO_MODEL = (object() for _ in range(5))


class Call(NamedTuple):
    tool: str
    query: str


class Server(ThreadingHTTPServer):
    """A reply is an answer, its text, a status, a Call, one of the constants, or a function of the request."""

    def __init__(self, provider):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider, self.replies, self.requests, self.keys = provider, [], [], []
        self.tokens = (1000, 100)
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}" + ("/v1" if self.provider == "openai" else "")

    def says(self, *replies):
        """The last one is repeated."""
        self.replies = list(replies)

    def add(self, access, name="mock", price=0, **options):
        prices = (Decimal(price), Decimal(price))
        endpoints.add_model(access, name, f"{name}-1", provider=self.provider, url=self.url, prices=prices, **options)

    def serves(self, access, workflow, **options):
        self.add(access, **options)
        force(access, workflow, "mock")


def force(access, workflow, model, fallback=None):
    """Puts a model in place without the release gate, to show what the other gates hold by themselves."""
    choice = {
        "model_id": endpoints.endpoint_named(access, model).pk,
        "fallback_id": fallback and endpoints.endpoint_named(access, fallback).pk,
        "prompt_id": policies.add_prompt(access, workflow, named(workflow).prompt).pk,
    }
    with locked(access, Role.OWNER) as company:
        policies.append(company, access, workflow, "promoted", policies.active(company.pk, workflow), **choice)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.keys.append(" ".join(filter(None, (self.headers["X-Api-Key"], self.headers["Authorization"]))))
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        reply = reply(request) if callable(reply) else reply
        self.send_response(307 if reply is REDIRECT else reply if isinstance(reply, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", server.url + "/elsewhere")
        self.end_headers()
        with suppress(OSError):
            while reply in (FLOOD, TRICKLE):
                self.wfile.write(b" " * (65536 if reply is FLOOD else 1))
                time.sleep(0.01)
            if isinstance(reply, int) or reply in (REDIRECT, NO_MODEL):
                body = {"error": {"message": f"Wrong key {server.keys[-1]}"}}
            else:
                body = (_openai if server.provider == "openai" else _anthropic)(reply, request, server.tokens)
            self.wfile.write(json.dumps(body).encode())


def _call(reply):
    return (reply.tool, {"query": reply.query}) if isinstance(reply, Call) else ("answer", reply)


def _openai(reply, request, tokens):
    message = {"role": "assistant", "content": '{"gross": "1' if reply is CUT_OFF else reply}
    if isinstance(reply, dict | Call):
        name, arguments = _call(reply)
        call = {"id": "call_1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        message |= {"content": None, "tool_calls": [call]} if request.get("tools") else {"content": json.dumps(reply)}
    choice = {"index": 0, "message": message, "finish_reason": "length" if reply is CUT_OFF else "stop"}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)}
    return {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}


def _anthropic(reply, _, tokens):
    block = {"type": "text", "text": '{"gross": "1' if reply is CUT_OFF else reply}
    if isinstance(reply, dict | Call):
        name, arguments = _call(reply)
        block = {"type": "tool_use", "id": "toolu_1", "name": name, "input": arguments}
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [block],
        "stop_reason": "max_tokens" if reply is CUT_OFF else "end_turn",
        "usage": {"input_tokens": tokens[0], "output_tokens": tokens[1]},
    }
