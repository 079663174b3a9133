"""A project that the last release's runner was killed in the middle of."""

from types import SimpleNamespace

from support.runs import BUILD, HANG, Bench, is_alive, report, status
from support.servers import eventually


def stop_halfway(folder, api, release):
    """Two tasks have landed, one is approved, one is in review, and an agent is at work."""
    bench = Bench(folder, api)
    bench.settings |= release
    project, t = api.graph("B>A APPROVED>B SEEN>B HALF>B LAST>HALF LAST>APPROVED")
    bench.script("default", BUILD, report(record="Built"))
    bench.script(t["HALF"], "touch half.txt", HANG, turn=1)
    bench.script(t["HALF"], "test -f half.txt", BUILD, turn=2)
    bench.script(
        t["LAST"], *(f"test -f {t[name]}.txt" for name in ("A", "APPROVED", "HALF")), BUILD
    )
    bench.work(project, "--max-tasks", 2)
    api.do("projectUpdate", projectId=project, requireReview=True)
    with bench.running(project, "--agents", 3, "--setup", "touch from-setup") as runner:
        bench.wait_for("started")
        eventually(lambda: {status(api, t[name]) for name in ("APPROVED", "SEEN")} == {"IN_REVIEW"})
        runner.kill()
    api.do("reviewSubmit", taskId=t["APPROVED"], verdict="APPROVE")
    for name in release:
        del bench.settings[name]
    return SimpleNamespace(bench=bench, project=project, refs=t)


def finish(stopped, api):
    bench, project, t = stopped.bench, stopped.project, stopped.refs
    bench.api, bench.settings["PIYAZ_GQL_URL"] = api, api.url

    assert "--base main" in bench.work(project, *bench.reviewer, code=2)
    bench.work(project, "--base", "main", *bench.reviewer)

    runs = {name: len(bench.inputs(ref)) for name, ref in t.items()}
    assert runs == dict.fromkeys(t, 1) | {"HALF": 2}
    files = {"shared.txt", "half.txt", *(f"{ref}.txt" for ref in t.values())}
    assert set(bench.files(f"piyaz/{project}")) == files
    assert sorted(bench.landed(project)) == sorted(set(t.values()) - {t["A"], t["B"]})
    for ref in t.values():
        task = api.task(ref, "status attempts landedAt")
        assert task["landedAt"] and (task["status"], task["attempts"]) == ("DONE", 1)
    assert bench.is_tidy() and not any(map(is_alive, bench.pids()))
