"""The one pass over cancelled work gives what a walk for each task would."""

from hypothesis import given
from hypothesis import strategies as st

from piyaz_gql.model import waits

NODES = range(9)
ARCS = st.sets(
    st.tuples(st.sampled_from(NODES), st.sampled_from(NODES)).filter(lambda a: a[0] > a[1])
)
SOME = st.sets(st.sampled_from(NODES))


def as_waits(arcs, transparent, done=frozenset()):
    found = {}
    for node in NODES:
        targets = {target for source, target in arcs if source == node}
        tasks = targets - transparent
        found[node] = waits.Wait(list(targets & transparent), list(tasks), bool(tasks - done))
    return found


def prerequisites(graph, node):
    return set(graph[node].tasks).union(*(prerequisites(graph, n) for n in graph[node].through))


@given(ARCS, SOME, SOME)
def test_blocked(arcs, transparent, done):
    graph = as_waits(arcs, transparent, done)
    assert waits.blocked(graph) == {node for node in NODES if prerequisites(graph, node) - done}


@given(ARCS, ARCS, SOME, st.sets(st.sampled_from(NODES), max_size=1))
def test_with_other_prerequisites(arcs, changes, transparent, flipped):
    before, after = as_waits(arcs, transparent), as_waits(arcs ^ changes, transparent ^ flipped)
    assert waits.with_other_prerequisites(before, after) == {
        node for node in NODES if prerequisites(before, node) != prerequisites(after, node)
    }
