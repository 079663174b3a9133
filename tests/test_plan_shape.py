"""The one reader of a plan's shape, as a report uses it."""

import pytest

from piyaz_gql.model.plan_shape import Plan
from piyaz_gql.model.plan_tree import tree_of


@pytest.mark.parametrize("needs", [[{"key": "y"}], [{"key": "y", "note": None}], ["y"], "y"])
def test_an_edge_without_a_note_takes_the_default_or_is_refused(needs):
    tree = tree_of([{"title": "X", "dependsOn": needs}])
    (entry,) = Plan(tree, default_note="Builds on it").entries
    assert entry.task["dependsOn"] == [{"targetTaskId": "y", "note": "Builds on it"}]
    (problem,) = Plan(tree).problems
    assert "a note: `y: " in str(problem)


def test_a_task_has_only_the_fields_that_are_allowed():
    (problem,) = Plan(tree_of([{"title": "X", "status": "done"}]), fields=["title"]).problems
    assert str(problem).startswith("task 'X': There is no field 'status'")
