"""Work in the states that the page's tests look at."""


def hand_in(api, project, ref, **fields):
    token = api.claim(project, taskId=ref)["claimToken"]
    api.update(ref, status="IN_REVIEW", claimToken=token, **fields)


def submitted(api, project, title="Submitted", **fields):
    """A new task that is in review, with every criterion checked."""
    ref = api.new_task(project, title, **fields)
    checked = [criterion["id"] for criterion in api.task(ref)["acceptanceCriteria"]]
    hand_in(api, project, ref, checkCriteria=checked)
    return ref


def patch(path, removed=(), added=()):
    """One file of a diff, as git prints it."""
    lines = [
        f"diff --git a/{path} b/{path}",
        "index 1111111..2222222 100644",
        f"--- a/{path}",
        f"+++ b/{path}",
        f"@@ -10,{len(removed) + 1} +10,{len(added) + 1} @@",
        " unchanged",
        *(f"-{line}" for line in removed),
        *(f"+{line}" for line in added),
    ]
    return "".join(f"{line}\n" for line in lines)
