"""The last release's runner, against today's server. test_upgrades.py has it stop halfway."""

from support.releases import LAST_RELEASE, check_out
from support.runs import Bench


def test_its_work_is_recognised_after_a_squash_with_the_target_deleted(
    api, tmp_path, tmp_path_factory
):
    bench, (project, t) = Bench(tmp_path, api), api.graph("C>B>A")
    bench.settings |= check_out(LAST_RELEASE, tmp_path_factory.mktemp("release"))
    bench.work(project, "--max-tasks", 2)
    del bench.settings["PYTHONPATH"]
    bench.git("merge", "--quiet", "--squash", f"piyaz/{project}")
    bench.commit({})
    bench.commit({f"{t['A']}.txt": "changed since"})
    bench.git("branch", "-D", *bench.git("branch", "--list", "piyaz/*").split())

    bench.work(project)

    assert [len(bench.inputs(t[name])) for name in "ABC"] == [1, 1, 1]
    assert [bool(api.task(t[name], "shippedAt")["shippedAt"]) for name in "ABC"] == [1, 1, 0]
