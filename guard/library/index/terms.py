"""From a skill's text to the words that the index holds."""

import re
import unicodedata
from typing import Literal

from guard.library.rows import Searchable

# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul: words are not set apart, so pairs of characters stand for them.
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff]+"
)
_UNSPACED_LEAD_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xeb\xec\xed"
# The tokenizer would leave a single letter, or a common word, of these.
_SYMBOLS = {"c#": "csharp", "f#": "fsharp", "c++": "cpp", ".net": "dotnet"}
_SYMBOL = r"[cCfF.](?:(?<=\b[cCfF])#|(?<=\b[cC])\+\+|(?<=\.)(?<![a-zA-Z]{4}\.)(?i:net)\b)"
# Each starts with one rare character, to which `re` can skip, so most texts are ruled out five times as fast.
_SYMBOL_HINTS = [re.compile(hint) for hint in (r"#(?<=[cCfF]#)", r"\+\+", r"\.(?i:net)")]
_PIECE = 2000  # characters
_LEAD = 1200  # characters


def _pairs(run: re.Match[str]) -> str:
    """The last character also stands alone, so that each one starts a token."""
    text = run[0]
    pairs = " ".join(text[at : at + 2] for at in range(len(text)))
    return f" {pairs} "


def may_be_unspaced(encoded: bytes) -> bool:
    """Far quicker than the regular expression, which matters for 20 MB of bodies."""
    return not encoded.isascii() and any(byte in encoded for byte in _UNSPACED_LEAD_BYTES)


def _normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """In pieces, since Python takes quadratic time to sort a long run of accents."""
    if text.isascii():
        return text
    return "".join([unicodedata.normalize(form, text[at : at + _PIECE]) for at in range(0, len(text), _PIECE)])


def folded(text: str) -> str:
    """One spelling for wide letters, ligatures and symbols."""
    text = _normalized("NFKC", text)
    if any(hint.search(text) for hint in _SYMBOL_HINTS):
        return re.sub(_SYMBOL, _spelled_out, text)
    return text


def _spelled_out(found: re.Match[str]) -> str:
    return f" {_SYMBOLS[found[0].lower()]} "


def _spaced(text: str) -> bytes:
    encoded = text.encode()
    if not may_be_unspaced(encoded):
        return encoded
    return re.sub(UNSPACED, _pairs, _normalized("NFC", text)).encode()


def searchable(name: str, summary: str, body: str) -> Searchable:
    """What follows the lead is not folded, which would slow a build by a tenth."""
    cut = body.find("\n", _LEAD) + 1 or len(body)
    return Searchable(
        name=_spaced(folded(name)),
        summary=_spaced(folded(summary)),
        lead=_spaced(folded(body[:cut])),
        text=_spaced(body[cut:]),
    )
