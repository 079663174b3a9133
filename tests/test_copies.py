"""What a process keeps of a project agrees with the database, whichever process wrote."""

from random import Random

import pytest
from support.documents import briefing, named

from piyaz_gql.context.finished_tasks import Finished, FinishedTasks
from piyaz_gql.context.ranking import closest
from piyaz_gql.model import likeness
from piyaz_gql.model.enums import TaskStatus
from piyaz_gql.model.records import Task

WORDS = "ledger refund voucher basket parcel invoice courier coupon wallet receipt".split()


def suggested(api, ref):
    return named(briefing(api, ref, earlier_work=5), "EARLIER_WORK")


@pytest.mark.parametrize("is_own", [True, False], ids=["its own writes", "another's"])
def test_earlier_work_shows_each_write_at_once(api, other_api, project, is_own):
    writer = api if is_own else other_api
    job, earlier = (api.new_task(project, "Refund ledger") for _ in range(2))
    api.new_task(project, "Something else", status="DONE")

    def text():
        return briefing(api, job, earlier_work=5)["markdown"]

    assert suggested(api, job) == []
    writer.update(earlier, status="DONE", executionRecord="Signed with hunter2hunter2")
    assert "Signed with hunter2hunter2" in text()
    writer.do("projectRedact", projectId=project, text="hunter2hunter2", preview=False)
    assert "Signed with" in text() and "hunter2" not in text()
    writer.update(earlier, title="Draw the logo")
    assert suggested(api, job) == []
    born_done = writer.new_task(project, "Refund ledger", status="DONE")
    assert suggested(api, job) == [born_done]
    writer.do("taskDelete", taskId=born_done, preview=False)
    writer.new_task(project, "Send mail", status="DONE")  # so that as many are finished as before
    assert suggested(api, job) == []


def test_two_processes_give_the_same_briefings_whoever_writes(api, other_api, project):
    random, both = Random(1), (api, other_api)

    def title():
        return " ".join(random.sample(WORDS, 2))

    job = api.new_task(project, "Refund ledger for a parcel")
    refs = [api.new_task(project, title(), status="DONE") for _ in range(12)]
    seen = set()
    for _ in range(30):
        for writer in random.choices(both, k=random.randint(1, 3)):
            ref = random.choice(refs)
            if random.random() < 0.15:
                writer.do("taskDelete", taskId=ref, preview=False)
                refs[refs.index(ref)] = writer.new_task(project, title(), status="DONE")
            else:
                writer.update(ref, title=title(), status=random.choice(["DONE", "DONE", "PLANNED"]))
        one, other = (briefing(it, job, earlier_work=5) for it in both)
        assert one == other
        seen.add(tuple(named(one, "EARLIER_WORK")))
    assert len(seen) > 5


def test_a_restored_project_is_not_taken_for_the_one_that_was_deleted(api, project):
    job, earlier = (api.new_task(project, "Refund ledger") for _ in range(2))
    api.new_task(project, "Something else", status="DONE")
    backup = api.export(project)
    api.update(earlier, status="DONE")
    assert suggested(api, job) == [earlier]

    api.do("projectDelete", projectId=project, preview=False)
    assert api.import_file(backup).is_success

    assert suggested(api, job) == []


def test_the_index_depends_on_what_it_holds_and_not_on_how_it_came_to():
    random = Random(2)

    def task(number):
        title, text = (" ".join(random.sample(WORDS, count)) for count in (1, 2))
        fields = {"description": text, "status": TaskStatus.DONE}
        return Task("", "", number, "", title, 0, 0, **fields)

    worn, held = FinishedTasks(), {}
    for _ in range(4_000):
        number = random.randrange(1_200)
        if random.random() < 0.2:
            worn.discard(number)
            held.pop(number, None)
        else:
            worn.put(held.setdefault(number, Finished.of(task(number))))
    new = FinishedTasks()
    for number in sorted(held):
        new.put(held[number])

    for job in (likeness.of_job(task(0)) for _ in range(20)):
        found = closest(job, worn, [], 5)
        assert len(found) == 5 and found == closest(job, new, [], 5)
        assert all(set(match.shared) <= set(match.task.terms.split()) for match in found)
    for number in held:
        worn.discard(number)
    assert not (worn.having or worn.emphasising or len(worn))
