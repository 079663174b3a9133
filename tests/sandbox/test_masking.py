"""Secrets are masked in all that a command prints."""

import json
import random

import pytest

from piyaz_gql.runner.sandbox import secrets_in
from piyaz_gql.runner.sandbox.secrets import Mask, is_secret_name, without_credentials


def test_where_the_chunks_end_makes_no_difference():
    chance = random.Random(1)
    for _ in range(500):
        secrets = ["".join(chance.choices("ab", k=chance.randint(6, 9))) for _ in range(3)]
        text = "".join(chance.choices([*secrets, "a", "b", " "], k=12)).encode()
        mask, shown, held, at = Mask(secrets), b"", b"", 0
        while at < len(text):
            size = chance.randint(1, 7)
            ready, held = mask.split(held + text[at : at + size])
            shown, at = shown + ready, at + size
        shown += mask.apply(held)
        assert shown == mask.apply(text)
        assert not any(secret.encode() in shown for secret in secrets)


def test_only_what_may_begin_a_secret_is_held_back():
    assert Mask(["made-up"]).split(b"a line\n") == (b"a line\n", b"")
    assert Mask(["made-up"]).split(b"it is mad") == (b"it is ", b"mad")


def test_a_secret_is_known_indented_and_in_json():
    secret = 'first "line"\nsecond line'
    text = f'  first "line"\r\n  second line {json.dumps(secret)}'
    assert Mask([secret]).apply(text.encode()) == b'  [masked]\r\n  [masked] "[masked]"'


def test_which_names_are_secret():
    secret = (
        "GH_TOKEN PGPASSWORD MYSQL_PWD STRIPE_KEY AWS_ACCESS_KEY_ID SENTRY_DSN npm_config__auth"
    )
    plain = "PATH PWD OLDPWD GIT_AUTHOR_NAME TOKENIZERS_PARALLELISM KEYBOARD PYTHONPATH COMPASS"
    assert [name for name in f"{secret} {plain}".split() if is_secret_name(name)] == secret.split()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffexport A='made up 1' # why\r\nEMPTY_ONE=\r\nMODE=development\r\nB=x://u:madeup2@h",
        '{"a": {"b": ["made up 1"]}, "EMPTY_ONE": "madeup2"}',
        'service:\n  password: "made up 1"\n  other: madeup2\n',
        "-----BEGIN KEY-----\nmade up 1\nmadeup2\n-----END KEY-----\n",
    ],
)
def test_the_values_of_a_copied_file(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode())
    masked = Mask(secrets_in(tmp_path / "file")).apply(
        b"made up 1, madeup2, development EMPTY_ONE="
    )
    assert masked == b"[masked], [masked], development EMPTY_ONE="


def test_the_log_the_lines_and_the_ends_are_masked(machine):
    lines, processes = [], machine.processes(secrets=["made-up-value"])
    script = "printf made-up; sleep 0.1; printf -- '-value\\nmade'; echo made-up-value >&2"
    ended = machine.run(script, processes, on_stdout_line=lines.append)
    assert lines == ["[masked]", "made"]
    assert (ended.stdout, ended.output) == ("[masked]\nmade", "[masked]")
    assert (machine.work / "log").read_text() == "[masked]\n"
    assert processes.mask("a made-up-value") == "a [masked]"


def test_settings_lose_their_credentials_and_keep_the_rest():
    secret = [
        "//mirror.invalid/:_authToken=x",
        'registries.own = { index = "a", token = "x" }',
        "<server><id>a</id><password>x</password></server>",
        '"//mirror.invalid/:_authToken" "x"',
        "  npmAuthToken: x",
        "\textraHeader = Basic x",
    ]
    plain = "registry=https://mirror.invalid/\n[user]\nname = Pat\n"
    assert without_credentials(plain + "\n".join(secret)) == plain
