"""Text as words, in any script: for search, and for telling a note from a placeholder."""

import unicodedata

import regex
from Stemmer import Stemmer  # type: ignore[import-not-found]

_UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
)
_LETTER = r"[\p{L}\p{M}\p{N}]"
_UNSPACED_RUN = regex.compile(f"[{_UNSPACED}&&{_LETTER}]+", regex.V1)
_SPACED_WORD = regex.compile(rf"[{_LETTER}--{_UNSPACED}]+|\p{{So}}", regex.V1)
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
_ACCENTS = regex.compile(r"\p{Block=CombiningDiacriticalMarks}")  # not other scripts' vowel signs
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
)
_REF = regex.compile(r"\b[a-z][a-z0-9]{1,11}-[0-9]+\b", regex.IGNORECASE)
_LONGEST_TERM = 100  # the index's tokenizer would split a much longer one

_FILLER = frozenset(
    """
    a an and are as at be because before block blocked blocker blockers blocking blocks by dep
    depend depended dependencies dependency dependent depending depends deps done first fixme
    for from here in is it its linked must na need needed needing needs none of on placeholder
    prereq prerequisite relate related relates relation require required requires so task
    tasks tba tbd that the this to todo upon was with
    """.split()
)

ASKED_NOTE = "Waits for the answer to this question."
GOOD_NOTE = (
    "A note tells whoever starts the source task what it gets from the target, "
    'as in "Reads the users table that it creates".'
)


def _split(text: str) -> tuple[list[str], list[str]]:
    """The words of scripts that have spaces, and the runs of those that have none."""
    if text.isascii():  # several times faster, which imports feel
        return text.lower().translate(_ASCII_SEPARATORS).split(), []
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold())
    folded = unicodedata.normalize("NFC", _ACCENTS.sub("", apart)).translate(_PLAIN_LETTERS)
    return _SPACED_WORD.findall(folded), _UNSPACED_RUN.findall(folded)


def stems(words: list[str]) -> list[str]:
    """By the rules of English. A stemmer serves one thread, and its cache would keep secrets."""
    found: list[str] = Stemmer("english", 0).stemWords(words)
    return found


def index_terms(text: str) -> list[str]:
    """What finds this text: its words' stems, and the whole words for a search by prefix.

    A run without spaces gives its characters and their pairs.
    """
    words, runs = _split(text)
    terms = [word[:_LONGEST_TERM] for word in dict.fromkeys(words)]
    terms += stems(terms)
    for run in runs:
        terms += [*run, *_pairs(run)]
    return list(dict.fromkeys(terms))


def query_terms(text: str) -> list[str]:
    return list(dict.fromkeys(all_terms(text)))


def all_terms(text: str) -> list[str]:
    """Letters, digits and symbols only, in lower case, so never the index's query syntax."""
    words, runs = _split(text)
    terms = [word[:_LONGEST_TERM] for word in words]
    for run in runs:
        terms += _pairs(run) or [run]
    return terms


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def is_placeholder(note: str) -> bool:
    words, runs = _split(_REF.sub(" ", note))
    meaningful = {word for word in words if sum(map(_is_letter, word)) > 1} - _FILLER
    # Hangul is searched like a script without spaces, but is written with them.
    meaningful.update(run for run in runs if len(run) > 1 and "가" <= run[0] <= "힣")
    return len(meaningful) < 2 and sum(map(len, runs)) < 4


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"
