"""Servers on loopback that take notices: one for HTTP and one for mail."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer


class _Web(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        taken = self.server.takes(message)
        self.server.messages += [message] * taken
        self.send_response(200 if taken else 503)
        self.end_headers()

    def log_message(self, *args):
        pass


class _Mail(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.messages.append(email.message_from_bytes(text, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


@contextmanager
def _serving(server, url):
    server.messages, server.takes, server.url = [], lambda message: True, url.format(port=server.server_address[1])
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def web_inbox():
    return _serving(ThreadingHTTPServer(("127.0.0.1", 0), _Web), "json://anna:hunter2@127.0.0.1:{port}/secret-path")


def mail_inbox():
    url = "mailto://127.0.0.1:{port}?from=voran@example.com&to=anna@example.com"
    return _serving(ThreadingTCPServer(("127.0.0.1", 0), _Mail), url)
