"""Made-up prose with a natural spread of words: a few are everywhere, and most are rare."""

from itertools import product
from random import Random

_COMMONEST = (
    "the to a and of in is for that with it on be as when should not this from by are if or we "
    "add use test file new error user data return update check run value each before after"
).split()
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_VOCABULARY_SIZE = 30_000
_SUBJECT_WORDS = 12
_SUBJECT_SHARE = 0.1
_SENTENCE_WORDS = 12

_VOCABULARY = _COMMONEST + [
    "".join(syllables)
    for syllables in Random(0).sample(list(product(_SYLLABLES, repeat=3)), _VOCABULARY_SIZE)
]
# Zipf's law. Drawing from a list that repeats words is several times as fast as using weights.
_ZIPF = [
    word
    for rank, word in enumerate(_VOCABULARY, start=1)
    for _ in range(round(2 * len(_VOCABULARY) / rank))
]
_MEAN_WORD = sum(map(len, _ZIPF)) / len(_ZIPF) + 1


def subject(seed: int) -> list[str]:
    """Uncommon words, which texts about one thing share."""
    return Random(seed).sample(_VOCABULARY[len(_VOCABULARY) // 30 :], _SUBJECT_WORDS)


def prose(random: Random, characters: int, about: list[str] | None = None) -> str:
    words = random.choices(_ZIPF, k=round(characters / _MEAN_WORD))
    if about:
        step = round(1 / _SUBJECT_SHARE)
        words[1::step] = random.choices(about, k=len(words[1::step]))
    starts = range(0, len(words), _SENTENCE_WORDS)
    return " ".join(" ".join(words[n : n + _SENTENCE_WORDS]).capitalize() + "." for n in starts)


def title(random: Random, about: list[str]) -> str:
    return " ".join(random.choices(_ZIPF, k=3) + random.sample(about, 2))


def criteria(random: Random) -> list[str]:
    return [f"{prose(random, 60)} Case {case}." for case in range(3)]
