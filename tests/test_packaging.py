"""What is shipped: the wheel, the pinned versions, the image and the compose file."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support.client import Api
from support.first_repository import PLAN, new_repository
from support.servers import environment, free_port

from piyaz_gql.settings import Settings

ROOT = Path(__file__).parents[1]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
DOCKERFILE = (ROOT / "Dockerfile").read_text()


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """What the Dockerfile copies. In the checkout, an old build folder could hide a lost file."""
    folder = tmp_path_factory.mktemp("source")
    for names in re.findall(r"^COPY ([^-].*) \S+$", DOCKERFILE, re.MULTILINE):
        for name in names.split():
            assert f"!{name}" in (ROOT / ".dockerignore").read_text().splitlines()
            if (ROOT / name).is_dir():
                leftovers = shutil.ignore_patterns("__pycache__", ".*")
                shutil.copytree(ROOT / name, folder / name, ignore=leftovers)
            else:
                shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", "--no-deps", "--wheel-dir", folder, source)
    (wheel,) = folder.iterdir()
    return wheel


def test_the_wheel_holds_every_file(source, wheel):
    def files(folder):
        return {f.relative_to(source).as_posix() for f in (source / folder).rglob("*.*")}

    expected = files("piyaz_gql") | {f"piyaz_gql/{name}" for name in files("cypher")}
    for_the_linters = "biome.json", "jsconfig.json", "libraries.d.ts"
    expected -= {f"piyaz_gql/web/{name}" for name in for_the_linters}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    assert {".cypher", ".lock", ".conf", ".toml", ".js"} <= {Path(f).suffix for f in expected}


@pytest.fixture
def installed(wheel, tmp_path):
    """The command, and the folder of its package."""
    folder = tmp_path / "venv"
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    pip("--python", python, "install", "--no-deps", "--no-index", wheel)
    # This lends our libraries but not their .pth files, so the checkout stays out of sight.
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    where = "import piyaz_gql.cypher as it; print(*it.__path__)"
    found = subprocess.check_output([python, "-c", where], cwd=folder, text=True)
    assert Path(found.strip()).samefile(packages / "piyaz_gql" / "cypher")
    return folder / "bin" / "piyaz-gql", packages / "piyaz_gql"


@pytest.mark.slow
def test_an_installed_copy_serves_outside_the_checkout(installed, new_server):
    command, _ = installed
    with new_server("--example", command=[command]) as server, Api(server.url, server.token) as api:
        assert "SHOP-9" in api.context("SHOP-9")["markdown"]
        for page in ("/", "/graphql"):
            html = api.http.get(page).raise_for_status().text
            for script in re.findall(r'<script[^>]* src="([^"]+)"', html):
                api.http.get(script).raise_for_status()


SCRIPTED_CLAUDE = """#!/bin/sh
cat > /dev/null
cat "$STATE"/servers/* > "$PIYAZ_GQL_TASK.txt" 2> /dev/null
echo built >> "$PIYAZ_GQL_TASK.txt"
echo '{"type": "result", "subtype": "success", "is_error": false, "result": "Built it."}'
"""


def test_three_commands_take_a_repository_to_finished_work(installed, tmp_path):
    command, package = installed
    home, top, url = tmp_path / "home", tmp_path / "home" / "app", f"127.0.0.1:{free_port()}"
    options = package / "cli" / "options.py"  # so that a developer's own server is never met
    assert "127.0.0.1:8000" in options.read_text()
    options.write_text(options.read_text().replace("127.0.0.1:8000", url))
    (agent := command.with_name("claude")).write_text(SCRIPTED_CLAUDE)
    agent.chmod(0o755)
    new_repository(top)
    variables = {k: v for k, v in environment().items() if not k.startswith("XDG_")}
    variables |= {"HOME": str(home), "PATH": f"{command.parent}:{variables['PATH']}"}
    variables["PIYAZ_GQL_CACHE_DIR"] = str(Settings().cache_dir)
    variables["PIYAZ_GQL_STATE_DIR"] = variables["STATE"] = str(home / ".local/state/piyaz-gql")

    def run(line):
        done = subprocess.run(
            line.split(), cwd=top, env=variables, input="", capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    try:
        assert "They pass" in run("piyaz-gql setup")
        run(f"piyaz-gql import {PLAN} --into APP")
        run("piyaz-gql work")
        tasks = json.loads(run("piyaz-gql list APP --json"))
        assert run("piyaz-gql token show").startswith("pgq_")
    finally:
        run("piyaz-gql stop")
    assert tasks and {task["status"] for task in tasks} == {"DONE"}
    (built,) = [it for it in run("git ls-tree --name-only piyaz/APP").split() if "APP-" in it]
    assert run(f"git show piyaz/APP:{built}") == "built\n"  # and the sandbox hid the token


@pytest.mark.parametrize("system", ["linux x86_64", "darwin arm64", "darwin x86_64", "win32 AMD64"])
def test_every_dependency_is_pinned_once_by_name_and_version(system):
    machine = dict(zip(("sys_platform", "platform_machine"), system.split(), strict=True))
    versions = {}
    for line in (ROOT / "constraints.txt").read_text().splitlines():
        if line[0] != "#" and (
            not (pin := Requirement(line)).marker or pin.marker.evaluate(machine)
        ):
            (exact,) = pin.specifier
            assert exact.operator == "==" and canonicalize_name(pin.name) not in versions
            versions[canonicalize_name(pin.name)] = exact.version
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            if not wanted.marker or wanted.marker.evaluate(machine):
                assert versions[canonicalize_name(wanted.name)] in wanted.specifier


@pytest.mark.slow
def test_testcontainers_gets_as_far_as_asking_for_an_engine(tmp_path):
    asked = []

    class Engine(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(503)

    test = ["tests/test_projects.py", "--exitfirst", "--neo4j", "testcontainers"]
    with HTTPServer(("127.0.0.1", 0), Engine) as engine:
        Thread(target=engine.serve_forever, args=[0.01]).start()
        # With a home of its own, no configuration file names a real engine.
        settings = environment(DOCKER_HOST=f"tcp://127.0.0.1:{engine.server_port}", HOME=tmp_path)
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *test]
        done = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)
        engine.shutdown()
    assert "/version" in asked and "DockerException" in done.stdout, done.stdout


def test_the_manuals_systemd_units_are_valid(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    manual = (ROOT / "docs" / "operating.md").read_text()
    units = dict(re.findall(r"```ini\n# (\S+)\n(.*?)```", manual, re.DOTALL))
    for name, text in units.items():
        (tmp_path / name).write_text(text.replace("%h/.local/bin/piyaz-gql", sys.executable))
    done = subprocess.run(
        ["systemd-analyze", "--user", "verify", *(tmp_path / name for name in units)],
        env=environment(HOME=tmp_path, XDG_RUNTIME_DIR=tmp_path),
        capture_output=True,
        text=True,
    )
    assert len(units) == 2 and done.returncode == 0 and "piyaz" not in done.stderr, done.stderr


def test_the_image_does_not_run_as_root():
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.MULTILINE)[-1] not in ("root", "0")


def test_compose_waits_for_a_healthy_neo4j_that_keeps_its_data():
    api, neo4j = COMPOSE["services"]["api"], COMPOSE["services"]["neo4j"]
    assert api["depends_on"]["neo4j"]["condition"] == "service_healthy"
    assert neo4j["healthcheck"]["test"]
    assert re.search(r"^HEALTHCHECK .*/readyz", DOCKERFILE, re.MULTILINE | re.DOTALL)
    assert neo4j["volumes"] == [f"{name}:/data" for name in COMPOSE["volumes"]]


def test_compose_publishes_ports_on_loopback_only():
    ports = [port for service in COMPOSE["services"].values() for port in service.get("ports", [])]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)


def test_compose_has_no_default_secrets():
    api, neo4j = (COMPOSE["services"][name]["environment"] for name in ("api", "neo4j"))
    for secret in (api["NEO4J_PASSWORD"], api["PIYAZ_GQL_ADMIN_TOKEN"], neo4j["NEO4J_AUTH"]):
        assert re.search(r"\$\{\w+:\?.*\.env", secret)


def test_compose_runs_the_same_neo4j_as_the_embedded_one():
    neo4j, embedded = COMPOSE["services"]["neo4j"], ROOT / "piyaz_gql" / "embedded"
    assert f"org.neo4j:{neo4j['image']} " in (embedded / "neo4j.lock").read_text()
    conf = dict(re.findall(r"^([\w.]+)=(.*)", (embedded / "neo4j.conf").read_text(), re.MULTILINE))
    for setting in (
        "dbms.usage_report.enabled",
        "dbms.fleet_manager.enabled",
        "server.fleet_discovery.enabled",
        "dbms.cypher.statistics_divergence_threshold",
        "internal.cypher.replan_algorithm",
    ):
        variable = "NEO4J_" + setting.replace("_", "__").replace(".", "_")
        assert neo4j["environment"][variable] == conf[setting]
