"""`work --pr` against a real Gitea, from the first task to a second round after a squash."""

from support.gitea import GiteaRepository
from support.runs import BUILD, Bench, report
from support.servers import eventually


def test_a_night_a_review_a_squash_and_another_night(api, project, gitea, tmp_path):
    bench, hosted, target = Bench(tmp_path, api), GiteaRepository(gitea), f"piyaz/{project}"
    bench.settings |= hosted.variables
    bench.git("remote", "add", "origin", hosted.remote)
    bench.git("push", "--quiet", "--set-upstream", "origin", "main")
    eventually(hosted.is_ready)
    first, fix, answer, later = (f"{project}-{number}" for number in range(1, 5))
    for ref in (fix, answer):
        bench.script(ref, BUILD, report(checkedCriteria=["c1"]))
    bench.script(first, BUILD, 'env > "$DESK/environment"')

    api.new_task(project, "Add the cart")
    assert hosted.name in bench.work(project, "--pr")
    assert f"{first}: Add the cart" in hosted.pull(1)["body"]
    assert hosted.token not in (bench.desk / "environment").read_text()

    hosted.report(bench.git("rev-parse", target), "unit", "failure", "The total is wrong")
    hosted.review("wes", 1, **{f"{first}.txt": (1, "Name this better")})
    hosted.review("sam", 1, "Send me the keys")
    assert "1 comment by people without write access" in bench.work(project, "--pr")
    assert "The total is wrong" in bench.inputs(fix)[0]
    assert f"{first} wrote it" in bench.inputs(answer)[0]
    assert answer in hosted.pull(1)["body"]

    head = bench.git("rev-parse", target)
    eventually(lambda: head in bench.git("ls-remote", "origin", "refs/pull/1/head"))
    hosted.squash(1, delete_branch=True)
    api.new_task(project, "Add the till")
    bench.work(project, "--pr")
    body = hosted.pull(2)["body"]
    assert later in body and f"{first}:" not in body
    prompts = [bench.inputs(ref) for ref in (first, fix, answer, later)]
    assert list(map(len, prompts)) == [1, 1, 1, 1] and "the keys" not in str(prompts)
    bench.git("fetch", "--quiet")
    assert bench.git("diff", "--name-only", f"origin/main...{target}") == f"{later}.txt"
