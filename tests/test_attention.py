from support.claims import let_expire


def test_each_task_that_needs_a_person_is_listed_once_by_its_first_reason(api):
    project, task = api.graph(
        "Stale(in_review)>Base(done) ByHand(in_progress) Silent Spent Later Sooner Asker "
        "Ready Held Reviewed(in_review) SentBack(in_review) LastTry"
    )

    def claim(name, **given):
        return api.do("claimAcquire", taskId=task[name], worker="w", **given)["claimToken"]

    claim("Silent", leaseSeconds=1)
    claim("Held", maxAttempts=1)
    claim("Reviewed", kind="REVIEW")
    api.do("claimRelease", taskId=task["Spent"], claimToken=claim("Spent", maxAttempts=1))
    claim("LastTry", leaseSeconds=1, maxAttempts=1)
    api.update(task["Base"], executionRecord="Changed")
    for name in ("Stale", "SentBack"):
        api.do("reviewSubmit", taskId=task[name], verdict="REQUEST_CHANGES", note="Again")
    for name in ("Sooner", "Later"):
        api.update(task[name], status="IN_REVIEW")
    api.do("questionAsk", taskId=task["Asker"], text="Task Question")
    let_expire(api, task["LastTry"])

    found = api.every(project, "attention", "reason task { title }", first=3)
    assert [(item["reason"], item["task"]["title"][5:]) for item in found] == [
        ("QUESTION", "Question"),
        ("REVIEW", "Sooner"),
        ("REVIEW", "Later"),
        ("OUT_OF_ATTEMPTS", "Spent"),
        ("OUT_OF_ATTEMPTS", "LastTry"),
        ("LEASE_EXPIRED", "Silent"),
        ("UNCLAIMED", "ByHand"),
        ("STALE", "Stale"),
    ]
    api.update(task["Spent"], resetAttempts=True)
    assert api.project(project, "attention(first: 0) { totalCount }")["attention"] == {
        "totalCount": 7
    }
