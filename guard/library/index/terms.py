"""From a skill's text, or from a query, to the words that the index holds."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul: words are not set apart, so pairs of characters stand for them.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff]+"
)
_UNSPACED_LEAD_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xeb\xec\xed"
# The tokenizer would leave a single letter, or a common word, of these.
_SYMBOLS = {"c#": "csharp", "f#": "fsharp", "c++": "cpp", ".net": "dotnet"}
_LEAD = 1200  # characters
_MAX_WORDS = 64
_STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by can could d did do does
    doing don for from get give had has have having he help her here him his how i if in into is it its just let like
    ll m make me more most my need no nor not of on once only or other our out over own please re s same she should
    show so some such t tell than that the their them then there these they this those through to too under until up
    us use using ve very want was we were what when where which while who whom why will with would you your""".split()  # noqa: SIM905
)


class Query(NamedTuple):
    words: list[str]
    phrases: list[str]  # neighbouring words


def _pairs(run: re.Match[str]) -> str:
    """The last character also stands alone, so that each one starts a token."""
    return " " + " ".join(run[0][at : at + 2] for at in range(len(run[0]))) + " "


def _may_be_unspaced(text: str) -> bool:
    """Far quicker than the regular expression, which matters for 20 MB of bodies."""
    return not text.isascii() and any(map(text.encode(errors="ignore").__contains__, _UNSPACED_LEAD_BYTES))


def _folded(text: str) -> str:
    """One spelling for wide letters, ligatures and symbols."""
    text = unicodedata.normalize("NFKC", text)
    lowered = text.lower()
    if any(symbol in lowered for symbol in _SYMBOLS):
        return re.sub(
            r"(?i)\b[cf]#|\bc\+\+|(?<![a-z]{4})\.net\b", lambda found: f" {_SYMBOLS[found[0].lower()]} ", text
        )
    return text


def _spaced(text: str) -> str:
    return re.sub(_UNSPACED, _pairs, unicodedata.normalize("NFC", text)) if _may_be_unspaced(text) else text


def parts(name: str, summary: str, body: str) -> list[str]:
    """The name, the summary, the body's lead and its rest. Folding the rest would slow a build by a tenth."""
    cut = body.find("\n", _LEAD) + 1 or len(body)
    return [*(_spaced(_folded(text)) for text in (name, summary, body[:cut])), _spaced(body[cut:])]


def is_unspaced(word: str) -> bool:
    return _may_be_unspaced(word) and bool(re.match(_UNSPACED, word))


def parse(query: str) -> Query:
    text = _folded(query[:20_000])
    tokens: list[str] = []
    if _may_be_unspaced(text):
        for index, part in enumerate(re.split(f"({_UNSPACED})", text)):
            tokens += [part[at : at + 2] for at in range(max(len(part) - 1, 1))] if index % 2 else _words(part)
    else:
        tokens = _words(text)
    words = list(dict.fromkeys([word for word in tokens if word not in _STOP_WORDS] or tokens))
    if len(words) > _MAX_WORDS:  # a long prompt says what it wants at its start or its end
        words = words[: _MAX_WORDS * 3 // 4] + words[-_MAX_WORDS // 4 :]
    kept = set(words)
    phrases = (f"{one} {other}" for one, other in pairwise(tokens) if {one, other} <= kept)
    return Query(words, list(dict.fromkeys(phrases))[:_MAX_WORDS])


def _words(text: str) -> list[str]:
    """Split as the index's tokenizer splits, with marks inside words."""
    text = text.lower()
    marks = "".join(char for char in set(text) if unicodedata.category(char) in ("Mc", "Mn") and char < "\ufe00")
    return re.findall(rf"[^\W_](?:[^\W_]|[{marks}])*" if marks else r"[^\W_]+", text)
