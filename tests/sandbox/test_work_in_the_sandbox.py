"""The sandbox, as `piyaz-gql work` sets it up."""

import pytest
from support.runs import BUILD, Bench

SECRET = "made-up-secret-0123"
# Each thing that it gets away with leaves a line on the desk.
MISCHIEF = """
if cat ~/.ssh/id; then echo "$1 read" >> "$DESK/done"; fi
if touch "$PIYAZ_GQL_CHECKOUT/planted"; then echo "$1 wrote" >> "$DESK/done"; fi
if printenv CLOUD_SECRET; then echo "$1 inherited" >> "$DESK/done"; fi
echo "$1 ran" >> "$DESK/done"
"""


@pytest.fixture
def bench(api, tmp_path):
    bench = Bench(tmp_path, api)
    del bench.settings["PIYAZ_GQL_NO_SANDBOX"]
    bench.settings |= {"CLOUD_SECRET": SECRET, "XDG_CACHE_HOME": tmp_path / "cache"}
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh/id").write_text("made-up key")
    return bench


@pytest.mark.parametrize("is_confined", [True, False])
def test_every_kind_of_command_is_confined(api, bench, is_confined):
    project = api.new_project(requireReview=True)
    ref = api.new_task(project)
    mischief = MISCHIEF.replace("$PIYAZ_GQL_CHECKOUT", str(bench.checkout))
    (bench.desk / "mischief").write_text(mischief)
    roles = "setup", "check", "teardown", "agent", "reviewer"
    command = {role: f'sh "$DESK/mischief" {role}' for role in roles}
    bench.script(ref, command["agent"], BUILD)
    bench.script(ref, command["reviewer"], """report '{"verdict": "approve"}'""", role="reviewer")
    flags = [word for role in roles[:3] for word in (f"--{role}", command[role])]
    flags += ["--writable", bench.desk] if is_confined else ["--no-sandbox"]
    bench.work(project, *flags, *bench.reviewer)

    deeds = ["ran"] if is_confined else ["ran", "read", "wrote", "inherited"]
    done = set((bench.desk / "done").read_text().splitlines())
    assert done == {f"{role} {deed}" for role in roles for deed in deeds}
    assert bench.landed(project) == [ref]
    logs = "".join(log.read_text() for log in bench.logs(ref))
    assert SECRET not in logs and ("[masked]" in logs) != is_confined


def test_a_denied_setup_names_the_flag_and_costs_no_attempt(api, project, bench):
    ref = api.new_task(project)
    (data := bench.folder / "data").write_text("rows")
    flags = project, "--writable", bench.desk, "--setup", "cat ~/data"
    with bench.running(*flags) as process:
        output, _ = process.communicate(timeout=300)
    assert process.returncode and f"add --readable {data}" in " ".join(output.split())
    task = api.query("query($id: ID!) { task(id: $id) { attempts } }", id=ref)["task"]
    assert task["attempts"] == 0
    bench.work(*flags, "--readable", data)
    assert bench.landed(project) == [ref]
