"""A model that follows a script, on loopback."""

import json
import ssl
import subprocess
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from try_agents.dialects import dialect_of
from try_agents.steps import Refuse, Say

RENEWED_TOKEN = "made-up-renewed-token"
SCOPES = ["user:inference", "user:profile"]


class ModelServer(ThreadingHTTPServer):
    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = list(steps)
        self.heard = ""  # every request, which holds what the tools gave back
        self.tls = None

    def __enter__(self):
        Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def renew_sign_ins(self, folder):
        """As a proxy it then stands in for Claude's sign-in service. Returns its certificate."""
        key, certificate = folder / "key.pem", folder / "certificate.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=scripted".split()
        name = ["-addext", "subjectAltName=DNS:platform.claude.com"]
        files = ["-keyout", key, "-out", certificate]
        subprocess.run([*request, *name, *files], check=True, capture_output=True)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)
        return certificate

    def next_step(self):
        """A refusal is repeated for as long as the program tries again, until `relent`."""
        if self.steps and isinstance(self.steps[0], Refuse):
            return self.steps[0]
        return self.steps.pop(0) if self.steps else Say("The script has ended.")

    def relent(self):
        if self.steps and isinstance(self.steps[0], Refuse):
            self.steps.pop(0)


class Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        with suppress(OSError), self.server.tls.wrap_socket(self.connection, True) as inside:
            Handler(inside, self.client_address, self.server)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if self.path.endswith("/oauth/token"):
            tokens = dict.fromkeys(("access_token", "refresh_token"), RENEWED_TOKEN)
            terms = {"expires_in": 8 * 3600, "scope": " ".join(SCOPES)}
            return self.reply(200, {}, json.dumps(tokens | terms))
        if not (dialect := dialect_of(self.path.partition("?")[0])):
            return self.reply(404, {}, "{}")
        request = json.loads(body)
        self.server.heard += body
        # A request without tools is an aside, such as for a title.
        step = self.server.next_step() if dialect.tools(request) else Say("Aside")
        if isinstance(step, Refuse):
            status, headers, error = dialect.refusal(step.why)
            return self.reply(status, headers, json.dumps(error))
        stream = "".join(
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in dialect.events(step, request)
        )
        return self.reply(200, {"Content-Type": "text/event-stream"}, stream)

    def reply(self, status, headers, text):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *details):
        pass
