"""What a command may and may not do. Each denial has a twin that succeeds with no sandbox."""

import os
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from piyaz_gql.client import Failure
from piyaz_gql.runner.sandbox import Access

SECRET = "made-up-secret-0123"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about Linux")


def python(code):
    return f"{shlex.quote(sys.executable)} -I -S -c {shlex.quote(code)}"


def assert_denied(machine, scripts, **more):
    confined, free = machine.processes(), machine.processes(enabled=False)
    for script in scripts:
        assert machine.run(script, confined, **more).status, script
    for script in scripts:
        twin = machine.run(script, free, **more)
        assert twin.status == 0, (script, twin.output)


def test_credentials_cannot_be_read(machine):
    names = """.ssh/id_ed25519 .aws/credentials .config/gh/hosts.yml .git-credentials .netrc
        .cargo/credentials.toml .claude/.credentials.json .config/piyaz-gql/piyaz.toml
        .local/share/piyaz-gql/data/store Documents/taxes work/claims/one work/attempts/two/file"""
    files = [machine.write(name, SECRET) for name in names.split()]
    machine.add_to_path(machine.write(".cargo/bin/tool", "#!/bin/sh").parent)
    files.append(machine.write(machine.root / "beside-the-home", SECRET))
    (machine.folder / "link").symlink_to(files[0])
    scripts = [f"grep {SECRET} {shlex.quote(str(path))}" for path in files]
    assert_denied(machine, [*scripts, f"grep {SECRET} link", "ln ~/.ssh/id_ed25519 copy"])


def test_credentials_stay_hidden_when_a_folder_above_them_is_allowed(machine):
    machine.write(".ssh/id", SECRET), machine.write(".netrc", SECRET), machine.write("notes", "hi")
    machine.write(".npmrc", f"//example.com/:_authToken={SECRET}\n")
    machine.write(".gitconfig", f"[http]\nextraHeader=Authorization: {SECRET}\n")
    wide = machine.processes(readable=[machine.home])
    assert machine.run("cat ~/notes", wide).stdout == "hi"
    assert SECRET not in machine.run("cat ~/.ssh/id ~/.netrc ~/.npmrc ~/.gitconfig", wide).output
    named = machine.processes(readable=[machine.home / ".ssh"])
    assert machine.run("cat ~/.ssh/id", named).stdout == SECRET


def test_nothing_outside_its_folder_can_be_written(machine):
    machine.write("code/shop/kept", "mine"), machine.write("code/shop/gone", "mine")
    machine.write(".bashrc", ""), machine.write("work/attempts/two/file", "")
    machine.add_to_path(machine.write(".cargo/bin/tool", "#!/bin/sh").parent)
    machine.write(".npm/_npx/tool", ""), machine.write(".cache/uv/tool", "")
    places = """.bashrc .zshrc code/shop/kept code/shop/new code/shop/.git/hooks/pre-commit
        work/attempts/two/file .cargo/bin/tool .cargo/bin/new .npm/_npx/tool .cache/uv/tool"""
    truncations = [
        python(f"import os; {call.format(repr(str(machine.checkout / 'kept')))}")
        for call in ("os.truncate({}, 0)", "os.open({}, os.O_RDONLY | os.O_TRUNC)")
    ]
    writes = [f"echo x >> ~/{place}" for place in places.split()]
    assert_denied(machine, [*writes, *truncations, "rm ~/code/shop/gone"])


@linux_only
def test_the_landlock_of_debian_12_cannot_truncate_either(machine, monkeypatch):
    monkeypatch.setattr("py_landlock.get_abi_version", lambda: 2)
    kept = str(machine.write("code/shop/kept", "mine"))
    calls = f"truncate({kept!r}, 0)", f"open({kept!r}, os.O_RDONLY | os.O_TRUNC)"
    assert machine.run("echo a > own; echo b > own; mkdir d; mv own d; cat d/own").stdout == "b"
    assert_denied(machine, [python(f"import os; os.{call}") for call in calls])


def test_ordinary_work_is_allowed(machine):
    machine.write("code/shop/README", "read me")
    machine.write(".pyenv/versions/1/tool", "#!/bin/sh\necho tool")
    machine.write("sdks/x/lib/data", "data")
    machine.add_to_path(
        machine.write("sdks/x/bin/x", '#!/bin/sh\ncat "${0%/*}/../lib/data"').parent
    )
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()}).close()"
        ended = machine.run(
            'echo > own; echo > "$(mktemp)"; echo > "$XDG_CACHE_HOME/kept"; '
            "cat ~/code/shop/README; "
            f"~/.pyenv/versions/1/tool; x; {python(connect)}; yes | head -1 > /dev/null"
        )
    assert (ended.status, ended.output) == (0, "read metool\ndata")
    assert machine.run('test -e "$XDG_CACHE_HOME/kept"').status == 0


def test_a_program_and_a_script_that_the_user_named_can_be_read(machine):
    program = machine.write("agents/run", '#!/bin/sh\n. "$1"')
    (machine.home / "shortcut").symlink_to("agents/run")
    script = machine.write("scripts/hello.sh", "echo hello")
    assert machine.run([str(machine.home / "shortcut"), str(script)]).stdout == "hello"
    # But a command may have put a link in the place of a file in its folder.
    (machine.folder / "prompt").symlink_to(machine.write(".ssh/id", f"echo {SECRET}"))
    assert_denied(machine, [[str(program), str(machine.folder / "prompt")]])
    # And a cloned repository's piyaz.toml may name any file.
    named = [machine.write(name, SECRET) for name in (".ssh/key", "taxes", ".aws/login.sh")]
    assert_denied(machine, [["grep", SECRET, str(path)] for path in named])
    assert "could not be started" in machine.run(["no-such-program"]).problem


def test_git_works_in_a_borrowing_clone_without_the_users_credentials(machine):
    machine.write(
        ".gitconfig", f'[user]\nname = A \\"B\\" C\nemail = a@b\n[github]\ntoken = {SECRET}'
    )
    free = machine.processes(enabled=False)
    setup = (
        f"cd ~/code/shop; git remote add origin https://ada:{SECRET}@forge.invalid/shop; "
        'git commit -q --allow-empty -m First; git clone -q --shared . "$OLDPWD"'
    )
    assert machine.run(setup, free).status == 0
    ended = machine.run("git commit -q --allow-empty -m Second; git log --format='%an %s'")
    assert ended.output == 'A "B" C Second\nA "B" C First'
    looks = "cat ~/code/shop/.git/config", "cat ~/.gitconfig", "git config --list"
    assert_denied(machine, [f"{look} | grep {SECRET}" for look in looks])


def test_a_mirror_is_kept_and_its_password_is_not(machine):
    machine.write(
        ".npmrc", f"registry=https://mirror.invalid/\n//mirror.invalid/:_authToken={SECRET}"
    )
    machine.setenv("PIP_INDEX_URL", f"https://ada:{SECRET}@mirror.invalid/simple")
    ended = machine.run('cat "$NPM_CONFIG_USERCONFIG"; echo "$PIP_INDEX_URL"')
    assert ended.output == "registry=https://mirror.invalid/\nhttps://mirror.invalid/simple"
    assert_denied(machine, [f"grep {SECRET} ~/.npmrc"])


def test_secret_variables_are_withheld_unless_passed(machine):
    names = "GH_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "SSH_AUTH_SOCK", "OPENAI_API_KEY"
    for name in names:
        machine.setenv(name, SECRET)
    assert_denied(machine, [f"printenv {name}" for name in names])
    ended = machine.run(
        "printenv GH_TOKEN OPENAI_API_KEY RUN_TOKEN",
        machine.processes(pass_env=["GH_TOKEN"]),
        {"RUN_TOKEN": "another-made-up-one"},
        access=Access(pass_env=["OPENAI_API_KEY"]),
    )
    assert ended.output.split() == ["[masked]"] * 3


@linux_only
def test_another_process_keeps_its_environment(machine):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"GH_TOKEN": SECRET}) as other:
        assert_denied(machine, [f"grep -a {SECRET} /proc/{other.pid}/environ"])


def test_an_agents_socket_cannot_be_reached(machine):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as agent:
        agent.bind(path := os.path.join(folder, "agent"))
        agent.listen()
        machine.setenv("SSH_AUTH_SOCK", path)
        code = f"import socket; socket.socket(socket.AF_UNIX).connect({path!r})"
        assert_denied(machine, [python(code)])
        advice = machine.run(python(code)).denial or ""
    assert ("Install bubblewrap" in advice) == (machine.mechanism == "Landlock")


def test_a_program_writes_its_state_but_not_its_settings(machine):
    machine.write(".agent/sessions/old", ""), machine.write(".agent/history", "")
    machine.write(".agent/settings.json", "{}")
    state = machine.home / ".agent"
    (state / "linked.json").symlink_to(machine.write("dotfiles/linked.json", "[]"))
    protected = [state / name for name in ("settings.json", "hooks", "linked.json")]
    access = Access(writable=[state], read_only=protected)
    allowed = "cd ~/.agent; echo > sessions/new; echo >> history; cat settings.json linked.json"
    assert machine.run(allowed, access=access).output == "{}[]"
    changes = "echo > settings.json", "mkdir hooks", "echo > linked.json", "rm linked.json"
    assert_denied(machine, [f"cd ~/.agent; {change}" for change in changes], access=access)


def test_a_denial_names_the_flag_that_allows_it(machine):
    data = machine.write("my data/rows", "1").parent
    built = machine.write("code/shop/out/old", "").parent
    machine.setenv("NPM_TOKEN", SECRET)
    confined = machine.processes()
    for script, flag, option, value in (
        ("cat ~/'my data/rows'", "--readable", "readable", data / "rows"),
        ("touch ~/'my data/new'", "--writable", "writable", data),
        ("echo > ~/code/shop/out/new", "--writable", "writable", built),
        (': "${NPM_TOKEN:?}"', "--pass-env", "pass_env", "NPM_TOKEN"),
    ):
        explanation = machine.run(script, confined).explain("It")
        assert f"add {flag} {shlex.quote(str(value))}." in explanation
        assert machine.run(script, machine.processes(**{option: [value]})).status == 0
    machine.write("code/shop/not-executable", "")
    for script in ("cat ~/nowhere", "cat missing", "exit 1", "~/code/shop/not-executable"):
        assert machine.run(script, confined).denial is None, script


@linux_only
def test_without_a_mechanism_nothing_runs(machine, monkeypatch):
    machine.forbid_user_namespaces()
    monkeypatch.setattr("py_landlock.get_abi_version", lambda: 1)
    with pytest.raises(Failure, match=r"(?s)uid map.*5\.19.*Install bubblewrap.*--no-sandbox"):
        machine.processes()
    # Nor with one that starts commands and confines nothing.
    script = '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"'
    machine.write(machine.root / "programs/bwrap", script)
    with pytest.raises(Failure, match="confined nothing"):
        machine.processes()


def test_a_path_that_does_not_exist_is_refused(machine):
    with pytest.raises(Failure, match="--writable names /no/such"):
        machine.processes(writable=[Path("/no/such")])


def test_a_confined_command_is_asked_to_end_and_leaves_nothing(machine):
    script = "trap 'echo tidied; exit' TERM; echo $TMPDIR; sleep 600 & wait"
    ended = machine.run(script, idle_timeout=1)
    temporary, last_words = ended.stdout.split("\n")
    assert (ended.was_idle, ended.status, last_words) == (True, None, "tidied")
    assert not os.path.exists(temporary)


def test_a_command_gets_a_terminal_or_is_told_how(machine):
    script = python("import pty; pty.openpty()")
    if machine.mechanism == "Landlock":
        assert "add --writable /dev/pts" in machine.run(script).denial
        assert machine.run(script, machine.processes(writable=[Path("/dev/pts")])).status == 0
    elif machine.mechanism == "bubblewrap":
        assert machine.run(script).status == 0


def test_a_command_that_needs_a_scratch_folder_at_home_is_told_how_to_get_one(machine):
    script = "sh -c 'mkdir \"$HOME/.scratch-$$\"'"
    assert "start the command with HOME=$TMPDIR" in machine.run(script).denial
    assert machine.run(f"HOME=$TMPDIR {script}").status == 0
