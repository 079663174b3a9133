"""Drives the system's Firefox over WebDriver BiDi. Playwright needs a Firefox of its own."""

import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from .browser import installed
from .servers import eventually, free_port

_QUIET_PREFERENCES = {
    "network.dns.disabled": True,  # the tests' servers have addresses, not names
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.http.http3.enable": False,
    "network.trr.mode": 5,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "identity.fxaccounts.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
# Firefox then takes the last of those preferences, and connects to loopback only.
_QUIET_VARIABLES = {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}


@contextmanager
def firefox(profile):
    command = [installed("firefox-esr", "firefox"), "--headless", "--profile", profile]
    lines = [f'user_pref("{name}", {json.dumps(to)});' for name, to in _QUIET_PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    port, log = free_port(), profile / "log"
    command += ["--remote-debugging-port", str(port)]
    variables = os.environ | _QUIET_VARIABLES
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=variables, stdout=output, stderr=output) as process,
    ):
        try:
            eventually(lambda: "BiDi listening" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
                yield Tab(socket)
        finally:
            process.kill()


class Tab:
    def __init__(self, socket):
        self.errors = []
        self._socket, self._ids = socket, count()
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.getTree")["contexts"][0]["context"]

    def open(self, url, width=1440):
        viewport = {"width": width, "height": 800}
        self._send("browsingContext.setViewport", context=self._context, viewport=viewport)
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        reply = self._send(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._context},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def find(self, selector, text=""):
        """Waits for an element in sight with this text. Returns an expression for it."""
        found = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find((one) => one.checkVisibility() && one.textContent.includes({json.dumps(text)}))"""
        eventually(lambda: self.evaluate(f"Boolean({found})"))
        return found

    def click(self, selector, text=""):
        self.evaluate(f"{self.find(selector, text)}.click()")

    def fill(self, selector, text):
        self.evaluate(f"{self.find(selector)}.value = {json.dumps(text)}")

    def _send(self, method, **parameters):
        command = {"id": next(self._ids), "method": method, "params": parameters}
        self._socket.send(json.dumps(command))
        while (reply := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            if reply["params"]["type"] == "javascript" and reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]
