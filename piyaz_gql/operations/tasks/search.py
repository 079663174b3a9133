"""Turns what someone typed into the ways in which search_tasks.cypher looks for tasks."""

import re
from typing import Any

from piyaz_gql.database.terms import project_term, spaced_terms
from piyaz_gql.model.names import lookup_key, ref_of
from piyaz_gql.model.records import Project
from piyaz_gql.model.words import query_terms, stems

# Places in the results. A match by words has four, from its exact title to none of it in its title.
_EXTERNAL_ID, _REF, _EXTERNAL_ID_IN_ANOTHER_CASE, _STEMS, _PREFIXES = 0, 1, 2, 3, 7
_INDEXED_TERMS = 200  # Lucene takes 1,024 clauses; further terms are checked task by task
_NUMBER = re.compile("#?([0-9]+)")


def by_text(project: Project, text: str, prefixes: bool) -> dict[str, Any]:
    number = _NUMBER.fullmatch(text)
    ref = lookup_key(ref_of(project.identifier, int(number[1])) if number else text)
    other_cases = [
        {"key": key, "place": _EXTERNAL_ID_IN_ANOTHER_CASE} for key in {text.lower(), text.upper()}
    ]
    return {
        "text": text,
        "title_terms": spaced_terms(text),
        "by_external_ids": [{"key": text, "place": _EXTERNAL_ID}, *other_cases],
        "by_ref": {"key": ref, "place": _REF},
        "by_words": _by_words(project, query_terms(text), prefixes),
    }


def _by_words(project: Project, words: list[str], prefixes: bool) -> list[dict[str, Any]]:
    def search(place: int, clauses: str, forms: list[list[str]]) -> dict[str, Any]:
        """`forms` has, for each word, the pieces of a task's terms of which any will do."""
        query = f"+{project_term(project.id)} {clauses}"
        return {"place": place, "query": query, "words": forms, "rest": forms[_INDEXED_TERMS:]}

    if not words:
        return []
    pairs = list(zip(words, stems(words), strict=True))
    by_stem = " ".join(f"+{stem}" for _, stem in pairs[:_INDEXED_TERMS])
    searches = [search(_STEMS, by_stem, [[f" {stem} "] for _, stem in pairs])]
    if prefixes:
        by_either = " ".join(f"+({stem} {word}*)" for word, stem in pairs[:_INDEXED_TERMS])
        # Leaving out the matches by stem only saves work: each task keeps its best place.
        others = f" -({by_stem})" if len(words) <= _INDEXED_TERMS else ""
        forms = [[f" {stem} ", f" {word}"] for word, stem in pairs]
        searches.append(search(_PREFIXES, by_either + others, forms))
    return searches
