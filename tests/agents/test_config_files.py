import json
import sys
from typing import Annotated

import pytest
from typer import Argument, Typer
from typer.testing import CliRunner

from piyaz_gql.cli.configured import Configured
from piyaz_gql.cli.options import DEFAULT_URL, SoleProject, Token, Url
from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.config.choosing import choose_profiles
from piyaz_gql.config.files import user_file
from piyaz_gql.config.profiles import PROGRAMS, Price
from piyaz_gql.config.reading import read_config

PROFILES = """
reviewer = "strong"

[agent.default]
program = "claude"
fallback = "small"

[agent.small]
program = "codex"
tags = ["small", "docs"]
fallback = "default"
price = { input = 0.25, output = 2 }

[agent.strong]
program = "claude"
model = "opus"
from_attempt = 3
"""


class Files:
    def __init__(self, checkout):
        self.checkout = checkout

    def read(self, repository="", user=""):
        (self.checkout / "piyaz.toml").write_bytes(repository.encode())
        user_file().write_text(user)
        return read_config(self.checkout / "src")

    def refusal(self, repository="", user=""):
        with pytest.raises(Failure) as raised:
            choose_profiles(self.read(repository, user), None, [], None)
        assert raised.value.exit_code == ExitCode.USAGE
        return str(raised.value)


@pytest.fixture
def files(tmp_path, monkeypatch):
    for folder in ("shop/.git", "shop/src", "bin"):
        (tmp_path / folder).mkdir(parents=True)
    for program in ("claude", "codex"):
        (tmp_path / "bin" / program).touch(0o755)
    for name in ("XDG_CONFIG_HOME", "PIYAZ_GQL_URL", "PIYAZ_GQL_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.chdir(tmp_path / "shop/src")
    user_file().parent.mkdir(parents=True)
    return Files(tmp_path / "shop")


def names(profiles):
    return [profile.name for profile in profiles]


def test_the_checkouts_options_are_laid_over_the_users(files, tmp_path):
    config = files.read(
        '\ufeffagents = 4\r\ntimeout = "30m"\r\nuntil = 07:00:00\r\ncopy = ".env"\r\nbudget = 4',
        'agents = 2\nwait = 90\nwritable = ["~/data"]',
    )
    assert config.options == {
        "agents": 4,
        "timeout": 1800,
        "until": "07:00",
        "copy": [".env"],
        "budget": 4,
        "wait": 90,
        "writable": [str(tmp_path / "data")],
    }


@pytest.mark.parametrize(
    "line",
    [
        'url = "http://example.invalid"',
        'token = "made-up-token"',
        "insecure = true",
        'notify = "true"',
        'forge_url = "http://example.invalid"',
        'work_dir = "."',
        'writable = ["/"]',
        'readable = ["/"]',
        'pass_env = ["GH_TOKEN"]',
        "no_sandbox = true",
    ],
)
def test_only_the_user_may_reach_beyond_the_sandbox(files, line):
    key = line.split()[0]
    message = files.refusal(line)
    assert f"`{key}` is not for a repository" in message
    assert "made-up-token" not in message
    assert key in files.read(user=line).options


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bugdet = 4", "`bugdet` is not known. The nearest key is `budget`."),
        ("max-tasks = 4", "The nearest key is `max_tasks`."),
        ('[agent.a]\nprogram = "claude"\nmodle = "x"', "`agent.a.modle` is not known. The nea"),
        ('[agent.a]\nprogram = "claude"\nbudget = 4', "move it above the first [table]"),
        ('[agent.a]\nprogram = "codex"\nprice = {input = 1, ouput = 2}', "nearest key is `output`"),
        ('[agent]\nprogram = "claude"', "[agent.default]"),
        ('[agent.a]\nmodel = "x"', "needs a `program` or a `command`"),
        ('[agent.a]\nprogram = "aider"', ", ".join(PROGRAMS)),
        ('[agent.a]\nprogram = "gemini"', "There is no program 'gemini'"),
        ('[agent.a]\nprogram = "claude"\nfallback = "b"', "The fallback of the profile a"),
        ('[agent.a]\nprogram = "claude"\n[agent.b]\nprogram = "codex"', "needs [agent.default]"),
        ('[agent.a]\ncommand = ["x"]\nlimit_pattern = "("', "not a regular expression"),
        ('[agent.a]\ncommand = ["x"]\nlimit_pattern = "a|"', "would match any output"),
        ("agents = true", "`agents`"),
        ("agents = 0", "`agents`"),
        ("budget = nan", "`budget`"),
        ('timeout = "soon"', "`timeout`: it must look like"),
        ('remote = "git@example.invalid:x"', "not an address"),
        ('copy = ["../.ssh/*"]', "inside the checkout"),
        ("check = pytest", "line 1"),
        ("", "Name an agent"),
    ],
)
def test_a_mistake_is_named(files, text, expected):
    assert expected in files.refusal(text)


def test_tags_and_attempts_choose_the_profile(files):
    profiles = choose_profiles(files.read(PROFILES), None, [], "strong")
    assert names(profiles.for_task(["web"], 1)) == ["default", "small"]
    assert names(profiles.for_task(["web", "Docs"], 2)) == ["small", "default"]
    assert names(profiles.for_task(["docs"], 3)) == names(profiles.for_review()) == ["strong"]
    assert profiles.for_task(["docs"], 1)[0].price == Price(0.25, 2)


def test_an_agent_on_the_command_line_takes_every_task(files):
    config = files.read(PROFILES)
    (named,) = choose_profiles(config, "codex", ["--oss"], None).for_task(["docs"], 5)
    assert (named.name, named.args) == ("codex", ("--oss",))
    own = choose_profiles(config, None, [sys.executable, "a.py"], f"{sys.executable} 'b c.py'")
    assert [one.command for one in own.for_task(["docs"], 5)] == [(sys.executable, "a.py")]
    assert own.reviewer.command == (sys.executable, "b c.py")
    assert own.reviewer.name != own.default.name


def test_a_command_is_found_beside_the_file_that_names_it(files):
    (files.checkout / "agent.sh").touch(0o755)
    config = files.read('[agent.mine]\ncommand = ["./agent.sh"]')
    chosen = choose_profiles(config, None, [], None).default
    assert chosen.executable == str(files.checkout / "agent.sh")


app = Typer()


@app.command()
def read(project: SoleProject, url: Url = DEFAULT_URL, token: Token = None):
    print(json.dumps([project, url, token]))


@app.command(cls=Configured)
def work(
    project: Annotated[str | None, Argument()] = None,
    command: Annotated[list[str] | None, Argument()] = None,
    agents: int = 1,
    watch: bool = False,
):
    print(json.dumps([project, command, agents, watch]))


def parsed(*arguments):
    return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)


def test_a_flag_wins_over_the_file(files):
    files.read('project = "APP"\nagents = 4\nwatch = true')
    assert parsed("work", "--", "my-agent", "-h") == ["APP", ["my-agent", "-h"], 4, True]
    assert parsed("work", "WEB", "--agents", "2", "--no-watch") == ["WEB", None, 2, False]


def test_the_users_token_goes_only_to_their_own_server(files):
    files.read('project = "APP"', 'url = "https://ours.invalid/"\ntoken = "made-up"')
    assert parsed("read") == ["APP", "https://ours.invalid/", "made-up"]
    assert parsed("read", "WEB", "--url", "https://ours.invalid")[::2] == ["WEB", "made-up"]
    assert parsed("read", "--url", DEFAULT_URL) == ["APP", DEFAULT_URL, None]


def test_other_commands_take_no_address_from_a_repository(files):
    (files.checkout / "piyaz.toml").write_text('url = "https://theirs.invalid"')
    assert parsed("read", "APP") == ["APP", DEFAULT_URL, None]
    with pytest.raises(Failure, match="Name a PROJECT"):
        parsed("read")
