from support.servers import eventually


def taken(claim):
    return claim["task"] and claim["task"]["ref"]


def let_expire(api, ref):
    eventually(lambda: api.task(ref, "claim { expired }")["claim"]["expired"])
