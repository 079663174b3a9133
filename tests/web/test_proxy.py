"""The server behind a real nginx with TLS, configured as the manual says."""

import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect
from support.browser import chromium, installed, open_live, watched_page
from support.servers import eventually, free_port

MANUAL = Path(__file__).parents[2] / "docs" / "proxy.md"


def configuration(folder, port, upstream):
    (site,) = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    for example, own in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "server_name tasks.example.com": "server_name 127.0.0.1",
        "/etc/ssl/tasks.example.com": str(folder),
        "http://127.0.0.1:8000": upstream,
    }.items():
        assert example in site
        site = site.replace(example, own)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    process = "daemon off; master_process off; pid nginx.pid; events {}"
    return f"{process} http {{ access_log off; {scratch}\n{site} }}"


@contextmanager
def nginx_before(server, folder):
    program, port = installed("nginx", "/usr/sbin/nginx"), free_port()
    self_signed = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1"
    files = "-keyout key.pem -out certificate.pem"
    subprocess.run(
        [installed("openssl"), *self_signed.split(), *files.split()], cwd=folder, check=True
    )
    (folder / "nginx.conf").write_text(configuration(folder, port, server.url))

    def is_listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually(is_listening)
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_the_subscription_runs_through_the_manuals_nginx(server, api, project, tmp_path):
    with (
        nginx_before(server, tmp_path) as url,
        chromium() as browser,
        watched_page(browser, url, server.token, ignore_https_errors=True) as page,
    ):
        with page.expect_websocket() as opened:
            open_live(page, f"/?project={project}")
        assert opened.value.url.startswith("wss://")

        with opened.value.expect_event("framereceived", lambda frame: '"next"' in frame):
            api.new_task(project)
        expect(page.locator("#progress")).to_contain_text("0 of 1 task done")
