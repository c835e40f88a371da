"""From a skill's text, or from a query, to the words that the index holds."""

import re
import unicodedata
from itertools import pairwise
from typing import Literal, NamedTuple

# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul: words are not set apart, so pairs of characters stand for them.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff]+"
)
_UNSPACED_LEAD_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xeb\xec\xed"
# The tokenizer would leave a single letter, or a common word, of these.
_SYMBOLS = {"c#": "csharp", "f#": "fsharp", "c++": "cpp", ".net": "dotnet"}
_SYMBOL = r"[cCfF.](?:(?<=\b[cCfF])#|(?<=\b[cC])\+\+|(?<=\.)(?<![a-zA-Z]{4}\.)(?i:net)\b)"
# Each starts with one rare character, to which `re` can skip, so most texts are ruled out five times as fast.
_SYMBOL_HINTS = [re.compile(hint) for hint in (r"#(?<=[cCfF]#)", r"\+\+", r"\.(?i:net)")]
_MAX_QUERY = 20_000  # characters
_PIECE = 2000  # characters
_LEAD = 1200  # characters
_MAX_WORDS = 64
_STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by can could d did do does
    doing don for from get give had has have having he help her here him his how i if in into is it its just let like
    ll m make me more most my need no nor not of on once only or other our out over own please re s same she should
    show so some such t tell than that the their them then there these they this those through to too under until up
    us use using ve very want was we were what when where which while who whom why will with would you your""".split()  # noqa: SIM905
)


class Searchable(NamedTuple):
    name: str
    summary: str
    lead: str  # the start of the body, where a skill says what it is for
    text: str


class Query(NamedTuple):
    text: str
    words: list[str]
    phrases: list[str]  # neighbouring words


def _pairs(run: re.Match[str]) -> str:
    """The last character also stands alone, so that each one starts a token."""
    text = run[0]
    pairs = " ".join(text[at : at + 2] for at in range(len(text)))
    return f" {pairs} "


def _may_be_unspaced(text: str) -> bool:
    """Far quicker than the regular expression, which matters for 20 MB of bodies."""
    if text.isascii():
        return False
    encoded = text.encode(errors="ignore")
    return any(byte in encoded for byte in _UNSPACED_LEAD_BYTES)


def _normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """In pieces, since Python takes quadratic time to sort a long run of accents."""
    return "".join([unicodedata.normalize(form, text[at : at + _PIECE]) for at in range(0, len(text), _PIECE)])


def _folded(text: str) -> str:
    """One spelling for wide letters, ligatures and symbols."""
    text = _normalized("NFKC", text)
    if any(hint.search(text) for hint in _SYMBOL_HINTS):
        return re.sub(_SYMBOL, _spelled_out, text)
    return text


def _spelled_out(found: re.Match[str]) -> str:
    return f" {_SYMBOLS[found[0].lower()]} "


def _spaced(text: str) -> str:
    if not _may_be_unspaced(text):
        return text
    return re.sub(_UNSPACED, _pairs, _normalized("NFC", text))


def searchable(name: str, summary: str, body: str) -> Searchable:
    """What follows the lead is not folded, which would slow a build by a tenth."""
    cut = body.find("\n", _LEAD) + 1 or len(body)
    return Searchable(
        name=_spaced(_folded(name)),
        summary=_spaced(_folded(summary)),
        lead=_spaced(_folded(body[:cut])),
        text=_spaced(body[cut:]),
    )


def is_unspaced(word: str) -> bool:
    return _may_be_unspaced(word) and bool(re.match(_UNSPACED, word))


def parse(text: str) -> Query:
    tokens = _tokens(_folded(text[:_MAX_QUERY]))
    telling = [token for token in tokens if token not in _STOP_WORDS]
    words = list(dict.fromkeys(telling or tokens))
    if len(words) > _MAX_WORDS:  # a long prompt says what it wants at its start or its end
        words = words[: _MAX_WORDS * 3 // 4] + words[-_MAX_WORDS // 4 :]
    kept = set(words)
    phrases = dict.fromkeys(f"{one} {other}" for one, other in pairwise(tokens) if one in kept and other in kept)
    return Query(text, words, list(phrases)[:_MAX_WORDS])


def _tokens(text: str) -> list[str]:
    if not _may_be_unspaced(text):
        return _words(text)
    tokens = []
    for part in re.split(f"({_UNSPACED})", text):
        if not is_unspaced(part):
            tokens += _words(part)
        elif len(part) == 1:
            tokens.append(part)
        else:
            tokens += map("".join, pairwise(part))
    return tokens


def _words(text: str) -> list[str]:
    """Split as the index's tokenizer splits, with marks inside words."""
    text = text.lower()
    marks = "".join(filter(_is_mark, set(text)))
    if marks:
        return re.findall(rf"[^\W_](?:[^\W_]|[{marks}])*", text)
    return re.findall(r"[^\W_]+", text)


def _is_mark(char: str) -> bool:
    return unicodedata.category(char) in ("Mc", "Mn") and char < "\ufe00"
