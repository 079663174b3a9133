"""A change to a task in a few words, for people. It never quotes what a user wrote."""

from piyaz_gql.model.edits import Change
from piyaz_gql.model.records import in_words

_WHOLE = {
    "title": "title",
    "description": "description",
    "category": "category",
    "kind": "kind",
    "externalId": "external id",
    "implementationPlan": "plan",
    "executionRecord": "record",
    "handoverNote": "handover note",
    "branch": "branch",
    "commit": "commit",
    "prUrl": "pull request",
}
_ITEMS = {
    "Criteria": "a criterion",
    "Decisions": "a decision",
    "Tags": "a tag",
    "Files": "a file",
    "Assignees": "an assignee",
    "Links": "a link",
}
_SENTENCES = {
    **{f"add{name}": f"Added {item} to {{}}" for name, item in _ITEMS.items()},
    **{f"remove{name}": f"Removed {item} from {{}}" for name, item in _ITEMS.items()},
    "editCriteria": "Reworded a criterion of {}",
    "checkCriteria": "Checked a criterion of {}",
    "uncheckCriteria": "Unchecked a criterion of {}",
    "unmetCriteria": "Reported a criterion of {} as not met",
    "supersedeDecisions": "Replaced a decision of {}",
    "appendExecutionRecord": "Added to the record of {}",
    "resetAttempts": "Gave {} its attempts back",
    "landedCommit": "Landed {}",
    "message": "Left a message on {}",
}


def summary_of(ref: str, change: Change) -> str:
    field, before, after = change
    match field:
        case "status" | "priority":
            subject = ref if field == "status" else f"The priority of {ref}"
            return f"{subject} went from {in_words(before or '')} to {in_words(after or '')}"
        case "estimate":
            return f"Estimated {ref} at {after} h" if after else f"Cleared the estimate of {ref}"
        case "parentId":
            return f"Moved {ref} into {after}" if after else f"Moved {ref} out of {before}"
        case "notBefore":
            return f"Deferred {ref} until {after}" if after else f"Ended the deferral of {ref}"
    if field in _SENTENCES:
        return _SENTENCES[field].format(ref)
    verb = "Cleared" if not after else "Changed" if before else "Set"
    return f"{verb} the {_WHOLE.get(field, field)} of {ref}"
