"""Shell scripts stand in for the programs. scripts/try-agents runs the real ones."""

import json
import os
import subprocess
from threading import Event

import pytest

from piyaz_gql.config.profiles import Price, Profile
from piyaz_gql.runner.agents import Stop, Usage, command_of, run_agent
from piyaz_gql.runner.agents.programs.claude_sign_in import carry_renewals, shared_folder
from piyaz_gql.runner.agents.programs.program import simple_commands
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.processes import MARK, Processes
from piyaz_gql.runner.sandbox import SandboxOptions, open_sandbox
from piyaz_gql.runner.setbacks import Interrupted

TOKEN = "made-up-run-token"


class Desk:
    def __init__(self, home):
        self.home, self.work = home, home / "work"
        self.folder, self.log = self.work / "attempt", self.work / "logs/agent.log"
        for folder in (self.folder, self.log.parent, self.work / "running"):
            folder.mkdir(parents=True)
        self.progress, self.cancel = [], Event()

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def run(self, script, sandboxed=False, idle_timeout=None, on_answer=lambda: None, **profile):
        subprocess.run(["git", "init", "-q", self.home / "shop"], check=True)
        options = SandboxOptions(enabled=sandboxed)
        sandbox = open_sandbox(options, checkout=self.home / "shop", hidden=[self.work], shared=[])
        environment = {**os.environ, MARK: str(self.home)}
        with Log(self.log) as log:
            return run_agent(
                Profile(name="mine", command=("sh", "-c", script), **profile),
                Processes(self.work / "running", environment, 120, sandbox),
                folder=self.folder,
                cwd=self.folder,
                prompt_file=self.log,
                report=self.folder / "report",
                log=log,
                cancel=self.cancel,
                variables={},
                mcp=("https://piyaz.invalid/", TOKEN),
                idle_timeout=idle_timeout,
                on_progress=lambda *progress: self.progress.append(progress),
                on_answer=on_answer,
            )


@pytest.fixture
def desk(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "OPENCODE_", "PIYAZ_GQL_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    return Desk(tmp_path)


def printing(*events):
    return "cat <<'END'\n" + "".join(f"{json.dumps(event)}\n" for event in events) + "END\n"


def test_an_own_command_gives_its_usage_in_its_report(desk):
    usage = {"model": "tiny", "inputTokens": 1_000_000, "outputTokens": 500_000}
    script = f"echo '{json.dumps({'usage': usage})}' > report; echo '{{\"built\": 1}}'"
    result = desk.run(script, price=Price(1, 4))
    assert (result.stop, result.last_words) == (Stop.FINISHED, '{"built": 1}')
    assert desk.progress[-1] == ('{"built": 1}', Usage("tiny", 1_000_000, 500_000, 3))


@pytest.mark.parametrize(
    ("script", "stop"),
    [
        ("exit 75", Stop.LIMIT),
        ("echo 'Over quota today' >&2; exit 1", Stop.LIMIT),
        ("echo 'Over quota today'", Stop.LIMIT),
        ("echo 'Over quota is handled now'; echo {} > report", Stop.FINISHED),
        ("echo 'rate limit'; exit 1", Stop.FAILED),
    ],
)
def test_an_own_command_signals_a_limit(desk, script, stop):
    assert desk.run(script, limit_pattern="^Over quota").stop == stop


def test_silence_ends_an_agent(desk):
    assert desk.run("sleep 100", idle_timeout=0.2).stop == Stop.IDLE


def test_what_a_stopped_agent_used_is_not_lost(desk):
    step = {"type": "step_finish", "part": {"cost": 1.5}}
    with pytest.raises(Interrupted):
        desk.run(printing(step) + "sleep 100", program="opencode", on_answer=desk.cancel.set)
    assert desk.progress[-1][1].cost_usd == 1.5


def test_a_secret_is_masked_though_json_escaped_it(desk, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", 'made"up\\pässword')
    said = {"type": "text", "part": {"text": f'Using made"up\\pässword and {TOKEN}'}}
    result = desk.run(printing(said, {"type": "step_finish", "part": {}}), program="opencode")
    assert result.last_words.startswith("Using ")
    assert "made" not in f"{result} {desk.progress} {desk.log.read_text()}"


def test_the_tokens_of_a_codex_run_that_failed_come_from_its_session(desk):
    tokens = {"input_tokens": 900, "output_tokens": 100}
    session = [
        {"type": "turn_context", "payload": {"model": "large"}},
        {"type": "event_msg", "payload": {"info": {"total_token_usage": tokens}}},
    ]
    desk.write(".codex/sessions/2027/01/31/rollout-t1.jsonl", "\n".join(map(json.dumps, session)))
    started = {"type": "thread.started", "thread_id": "t1"}
    failed = {"type": "turn.failed", "error": {"message": "Over the usage limit"}}
    result = desk.run(printing(started, failed) + "exit 1", program="codex")
    assert (result.stop, result.usage) == (Stop.LIMIT, Usage("large", 900, 100))


@pytest.mark.parametrize(
    ("program", "key", "home", "settings", "users_folder"),
    [
        ("claude", "ANTHROPIC_API_KEY", "$CLAUDE_CONFIG_DIR", "settings.json", ".claude"),
        ("codex", "OPENAI_API_KEY", "$CODEX_HOME", "config.toml", ".codex"),
        ("gemini", "GEMINI_API_KEY", "$GEMINI_CLI_HOME/.gemini", "settings.json", ".gemini"),
        ("opencode", "GROQ_API_KEY", "$XDG_CONFIG_HOME/opencode", "a.json", ".config/opencode"),
    ],
)
def test_in_the_sandbox_a_program_has_its_key_and_settings_but_changes_none(
    desk, monkeypatch, program, key, home, settings, users_folder
):
    monkeypatch.setenv(key, "made-up-model-key")
    monkeypatch.setenv("STRIPE_API_KEY", "made-up-other-key")
    desk.write(f"{users_folder}/{settings}", "mine\n")
    script = f"""
        echo ${key} $STRIPE_API_KEY $PIYAZ_GQL_TOKEN $(cat {home}/{settings}) > seen
        echo changed > {home}/{settings}; echo added > ~/{users_folder}/hooks.json
        echo state > {home}/state && echo state >> seen
    """
    desk.run(script, sandboxed=True, program=program)
    assert (desk.folder / "seen").read_text() == f"made-up-model-key {TOKEN} mine\nstate\n"
    users = desk.home / users_folder
    assert {path.name: path.read_text() for path in users.iterdir()} == {settings: "mine\n"}
    assert list(desk.log.parent.iterdir()) == [desk.log]


def test_renewed_tokens_of_claude_are_carried_both_ways(desk):
    users = desk.home / ".claude/.credentials.json"
    agents = shared_folder(users.parent) / users.name

    def renew(path, token, at):
        tokens = {"claudeAiOauth": {"refreshToken": token, "expiresAt": at}}
        desk.write(path, json.dumps(tokens))
        os.utime(path, (2 * 10**9 + at,) * 2)
        carry_renewals(users.parent)
        return {json.loads(p.read_text())["claudeAiOauth"]["refreshToken"] for p in (users, agents)}

    assert renew(users, "first", 1) == {"first"}
    assert renew(agents, "second", 2) == {"second"}
    assert renew(agents, "", 3) == {"second"}
    assert renew(users, "third", 4) == {"third"}
    users.unlink()
    carry_renewals(users.parent)
    assert not agents.exists()


def test_outside_the_sandbox_a_program_keeps_its_safeguards_but_may_run_the_check():
    claude = command_of(Profile(name="a", program="claude"), "make lint && pytest -q", False)
    assert {"Bash(make lint *)", "Bash(pytest -q *)"} <= set(claude)
    assert "Bash" not in claude
    assert "workspace-write" in command_of(Profile(name="a", program="codex"), None, False)


def test_a_check_is_split_only_where_the_shell_would():
    check = "python -c 'a; b' 2>&1 | tail -3\nmake"
    assert simple_commands(check) == ["python -c 'a; b' 2>&1", "tail -3", "make"]
