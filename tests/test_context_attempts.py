"""A briefing opens with why its reader has the task now, and says each thing once."""

from uuid import uuid4

from support.documents import assert_sound, briefing, entries, kinds, named, section

HASH = "0123456789abcdef0123456789abcdef01234567"


def claim(api, ref, worker="ann", **given):
    token = api.do("claimAcquire", taskId=ref, worker=worker, **given)["claimToken"]
    return {"taskId": ref, "claimToken": token}


def handover(api, ref):
    context = briefing(api, ref)
    assert kinds(context)[:2] == ["HEADER", "HANDOVER"]
    assert_sound(context, 32000)
    return section(context, "HANDOVER")


def test_after_a_question_it_opens_with_the_answer_which_is_no_prerequisite(api):
    _, task = api.graph("A>B(done)")
    api.update(task["A"], handoverNote="Mind the proxy")
    questions = []
    for text, answer in (("Which port?", "8080"), ("Which host?", "Loopback")):
        asked = api.do("questionAsk", **claim(api, task["A"]), text=text)["question"]["ref"]
        api.do("questionAnswer", questionId=asked, answer=answer)
        questions.append(asked)
    assert entries(handover(api, task["A"])) == [
        f"- **{questions[1]}** Asked: Which host? (DONE)",
        f"- **{questions[0]}** Asked: Which port? (DONE)",
        "- A note: Mind the proxy",
    ]
    assert briefing(api, task["A"])["markdown"].count("8080") == 1
    assert "8080" in section(briefing(api, task["A"], "PLANNING"), "PREREQUISITES")


def test_a_persons_notes_stay_on_top_of_later_failures_until_it_is_done(api, project):
    ref = api.new_task(project)
    api.do("taskUpdate", **claim(api, ref), status="IN_REVIEW")
    review = claim(api, ref, "rita", kind="REVIEW")
    api.do("reviewSubmit", **review, verdict="REQUEST_CHANGES", note="Use cents")
    api.do("taskTell", taskId=ref, text="And no floats")
    for note in ("It crashed", "It crashed", "test_total failed"):
        api.do("claimRelease", **claim(api, ref, "bob"), handoverNote=note)
    assert entries(handover(api, ref)) == [
        "- A message: And no floats",
        "- Sent back (rita): Use cents",
        "- Given back (bob): test_total failed",
        "- Given back (bob): It crashed",
        "- Given back (bob), with the same note",
    ]
    api.update(ref, status="DONE")
    api.update(ref, status="PLANNED")
    assert "And no floats" not in briefing(api, ref)["markdown"]


def test_a_redone_task_opens_with_the_note_and_what_changed_since_it_was_built(api):
    _, task = api.graph("A>B(done)")
    api.update(task["B"], addDecisions=["Known all along"])
    done = {"status": "DONE", "branch": "work/a", "landedCommit": HASH}
    api.do("taskUpdate", **claim(api, task["A"]), **done, executionRecord="Floats")
    api.update(task["B"], addDecisions=["Money is cents"])
    api.do("taskRedo", taskId=task["A"], note="Follow the new rule")
    claim(api, task["A"], "bob")
    assert entries(text := handover(api, task["A"])) == [
        "- It was done, and is to be mended: Follow the new rule",
        f"- {task['B']} decided: Money is cents",
    ]
    assert "work/a" not in text


def test_a_redos_note_outranks_the_decisions_that_the_task_landed_with(api, project):
    ref = api.new_task(project, status="DONE", decisions=["Keys are lower case"])
    api.do("taskRedo", taskId=ref, note="Keys are upper case now")
    assert "follow it and supersede the decision" in section(briefing(api, ref), "DECISIONS")


def test_decisions_of_unfinished_work_are_its_own_and_no_constraints(api, project):
    held = claim(api, ref := api.new_task(project, decisions=["Use cents"]))
    api.do("taskUpdate", **held, addDecisions=["Cache totals"])
    api.do("claimRelease", **held)
    _, constraints, fixed, own, chosen = section(briefing(api, ref), "DECISIONS").split("\n\n")
    assert "constraints" in constraints and fixed == "- d1: Use cents"
    assert "withdraw" in own and chosen == "- d2: Cache totals\n"


def test_a_prerequisite_says_what_its_reviewer_noted_and_where_its_work_is(api):
    _, task = api.graph("A>LANDED A>OPEN")
    api.update(task["LANDED"], status="IN_REVIEW", branch="work/landed", commit=HASH)
    api.do("reviewSubmit", taskId=task["LANDED"], verdict="APPROVE", note="Slow past 1,000 rows")
    api.update(task["LANDED"], landedCommit=HASH)
    api.update(task["OPEN"], status="DONE", prUrl="https://example.com/pull/2")
    assert section(briefing(api, task["A"]), "PREREQUISITES").split("\n\n")[2].splitlines() == [
        f"- **{task['LANDED']}** Task LANDED (DONE)",
        f"  - Why, for {task['A']}: Edge note ALANDED",
        "  - Its reviewer noted: Slow past 1,000 rows",
        "  - Commit: 0123456789",
        f"- **{task['OPEN']}** Task OPEN (DONE; only in a pull request, so its work may not be in "
        "your checkout)",
        f"  - Why, for {task['A']}: Edge note AOPEN",
        "  - Pull request: https://example.com/pull/2",
    ]
    project = task["A"].partition("-")[0]
    api.do("taskShip", projectId=project, taskIds=[task["OPEN"]])
    assert "only in a pull request" not in briefing(api, task["A"])["markdown"]


def test_each_sibling_has_one_entry_and_a_finished_one_says_what_it_built(api):
    _, task = api.graph("NEXT>ME>BEFORE(done)", P="ME BEFORE NEXT BESIDE(done) LATER")
    built = {"executionRecord": "Tables. " * 500, "addDecisions": ["UTC"], "addFiles": ["db.py"]}
    api.update(task["BESIDE"], **built)
    context = briefing(api, task["ME"])
    assert all(context["markdown"].count(f"**{ref}**") <= 1 for ref in task.values())
    assert named(context, "PARENTS") == [task[name] for name in ("P", "BESIDE", "LATER")]
    _, _, rest = section(context, "PARENTS").partition("Task BESIDE (DONE)\n")
    record, *others, _ = rest.splitlines()
    assert record.startswith("  - Built: Tables.") and len(record) < 620
    assert others == ["  - Files: db.py", "  - Decided (d1): UTC"]


def test_it_says_who_else_is_at_work_nearby(api, project):
    files = {"me": "shop/cart.py", "folder": "shop/tax.py", "far": "docs/a.md", "idle": "shop/b.py"}
    tasks = {name: {"title": name, "files": [path]} for name, path in files.items()}
    tasks |= {"epic": {"title": "epic"}, "sibling": {"title": "sibling", "parentId": "epic"}}
    tasks["me"]["parentId"] = "epic"
    task = api.plan(project, tasks)
    for name in ("me", "folder", "far", "sibling"):
        claim(api, task[name], f"{name}'s worker")
    context = briefing(api, task["me"])
    assert section(context, "NEARBY").split("\n\n")[2].splitlines() == [
        f"- **{task['sibling']}** sibling (IN_PROGRESS)",
        "  - At work on it: sibling's worker",
        f"- **{task['folder']}** folder (IN_PROGRESS)",
        "  - At work on it: folder's worker",
        "  - In: shop/tax.py",
    ]
    assert named(context, "PARENTS") == [task["epic"]]


def test_an_epic_to_verify_is_told_what_its_children_left_unmet_and_not_their_history(api, project):
    epic = api.new_task(project, acceptanceCriteria=["It all works"])
    held = claim(api, epic)
    child = api.new_task(project, parentId=epic, acceptanceCriteria=["Fast", "Right"])
    api.do("claimRelease", **held, handoverNote="Split it")
    unmet = [{"id": "c1", "reason": "No index yet"}]
    done = {"status": "DONE", "checkCriteria": ["c2"], "unmetCriteria": unmet, "commit": HASH}
    api.do("taskUpdate", **claim(api, child, "bob"), **done)
    context = briefing(api, epic)
    assert "for each failure" in section(context, "HEADER")
    assert entries(section(context, "HANDOVER")) == ["- Given back (ann): Split it"]
    assert "  - Left unmet (c1): Fast\n  - Because: No index yet\n" in context["markdown"]
    assert "Right" not in context["markdown"]


def test_a_reviewer_is_told_the_changes_the_check_and_what_is_unmet(api, project):
    ref = api.new_task(project, acceptanceCriteria=["Fast"], files=["a.py", "planned.py"])
    unmet = [{"id": "c1", "reason": "No index yet"}]
    api.do("taskUpdate", **claim(api, ref), status="IN_REVIEW", commit=HASH, unmetCriteria=unmet)
    assert "CHANGES" not in kinds(briefing(api, ref, "REVIEW"))
    changes = [
        {"path": "a.py", "added": 3, "removed": 1},
        {"path": "# old", "added": 0, "removed": 9, "isDeleted": True},
    ]
    runs = [
        {"id": str(uuid4()), "taskId": ref, "worker": "ann", "outcome": "SUCCEEDED", **run}
        for run in ({"kind": "IMPLEMENT", "changes": changes}, {"kind": "CHECK", "flaky": True})
    ]
    api.do("runReport", "runs { id }", projectId=project, runs=runs)
    context = briefing(api, ref, "REVIEW")
    assert_sound(context, 32000)
    assert section(context, "CHANGES").split("\n\n")[1].splitlines() == [
        "- The check: It passed only when it was repeated",
        f"- The diff: `piyaz-gql diff {ref}`",
        "- Changed: 2 files, +3 -10 lines",
        "  - a.py (+3 -1)",
        "  - > # old (deleted)",
    ]
    assert (
        "leaves 1 of its" in section(context, "HEADER") and context["markdown"].count("a.py") == 1
    )
    assert "- [ ] c1: Fast\n  - Left unmet, because: No index yet\n" in context["markdown"]
