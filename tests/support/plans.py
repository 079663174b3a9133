"""Asks Neo4j how it would run each statement."""

from piyaz_gql.database.statements import statement, statement_names

# These list all projects or all tokens, which is what they are for.
LISTINGS = {"list_projects", "list_tokens", "delete_ended_tokens", "list_unindexed_projects"}
PRUNING = ("VarLengthExpand(Pruning,BFS", "ShortestPath")


def operators(plan):
    yield plan
    for child in plan.get("children", ()):
        yield from operators(child)


def scans_in(driver):
    """By statement, the operators whose cost grows with the database or the number of paths."""
    found = {}
    with driver.session(notifications_min_severity="OFF") as session:
        for name in statement_names():
            plan = session.run("EXPLAIN " + statement(name), args={}).consume().plan
            for kind in (operator["operatorType"] for operator in operators(plan)):
                scans = "Scan" in kind and not (name in LISTINGS and "IndexScan" in kind)
                walks = any(word in kind for word in ("VarLength", "Repeat", "Trail", "Shortest"))
                if scans or (walks and not kind.startswith(PRUNING)):
                    found.setdefault(name, []).append(kind)
    return found
