"""The JSON reader agrees with Python's on what is JSON, and gives each fault its place and cause."""

import json
import random

import pytest

from guard.core import jsonfile
from guard.core.edits import edited
from guard.core.source import Source

SAMPLE = '{"name": "kiln \\"1\\" \\u00e9\\ud83d\\udd25", "heat": [0, -1.5e3, 20],\r\n "on": true, "lid": null, "x": {}}'


def fault(text):
    with pytest.raises(jsonfile.JsonError) as caught:
        jsonfile.load(Source(text))
    return caught.value


def test_values_know_where_they_stand():
    source = Source("\ufeff" + SAMPLE)
    root = jsonfile.load(source)
    assert root.plain() == json.loads(SAMPLE)
    assert source.place(root.get("on").start) == (2, 8)
    assert source.text[root.get("heat").start : root.get("heat").end] == "[0, -1.5e3, 20]"


FAULTS = {
    "empty": (" \n", 1, 1, "empty"),
    "comma after the last item": ('{"a": [1],\n}', 1, 10, "comma follows"),
    "comma missing": ('{"a": 1\n "b": 2}', 1, 8, "comma is missing"),
    "comma doubled": ("[1,,2]", 1, 4, "expected a value"),
    "colon missing": ('{"a" 1}', 1, 6, "`:`"),
    "bare key": ("{name: 1}", 1, 2, "key in double quotes"),
    "bare word": ('{"a": True}', 1, 7, "`True` is not a value"),
    "not a number": ("[NaN]", 1, 2, "`NaN`"),
    "version without quotes": ("[1.0.0]", 1, 2, "`1.0.0`"),
    "single quotes": ("{'a': 1}", 1, 2, "not a quote"),
    "curly quotes": ("{“a”: 1}", 1, 2, "not a quote"),
    "comment": ('{\n  // why\n  "a": 1}', 2, 3, "no comments"),
    "comment at the end": ("{}\n# why", 2, 1, "no comments"),
    "conflict": ("{\n<<<<<<< HEAD\n", 2, 1, "merge conflict"),
    "fence": ("```json\n{}\n```", 1, 1, "code fence"),
    "no-break space": ('{"a":\xa01}', 1, 6, "invisible character '\\xa0'"),
    "Windows path": ('["C:\\dir"]', 1, 5, "backslash"),
    "tab in a text": ('["a\tb"]', 1, 4, "control character"),
    "text not closed": ('{"a": "b,\r\n"c": 1}', 1, 7, "not closed"),
    "bracket not closed": ('{"a":\n [1, 2', 2, 2, "`[` is never closed"),
    "wrong bracket": ("[1}", 1, 3, "`,` or `]`"),
    "second document": ("{}\n{}", 2, 1, "more follows"),
    "too deep": ("[" * 100_000, 1, 101, "limit of 100 levels"),
}


@pytest.mark.parametrize(("text", "line", "column", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_fault_has_its_place_and_cause(text, line, column, cause):
    error = fault(text)
    assert (error.line, error.column) == (line, column)
    assert cause in error.message


def test_one_fix_removes_every_spare_comma():
    text = '{"a": [1, ",]",],\r\n}'
    assert edited(Source(text), fault(text).edits) == '{"a": [1, ",]"]\r\n}'


def test_a_spare_comma_is_not_fixed_in_a_file_with_another_fault():
    assert not fault('{"a": [1,], b}').edits


def test_a_huge_number_and_half_a_character_are_read():
    number, text = jsonfile.load(Source(f'[{"9" * 100_000}, "\\ud800"]')).items
    assert number.value == float("inf")
    assert text.text.encode() == b"?"


def test_it_accepts_exactly_what_python_does():
    chance = random.Random(1)
    for _ in range(3000):
        at = chance.randrange(len(SAMPLE))
        text = SAMPLE[:at] + chance.choice(["", *'{}[]",:\\0-.e \n\t\x0c']) + SAMPLE[at + chance.randrange(2) :]
        try:
            expected = json.loads(text)
        except ValueError:
            assert fault(text).line in (1, 2, 3)
        else:
            without_halves = json.dumps(expected, ensure_ascii=False).encode(errors="replace")
            assert jsonfile.load(Source(text)).plain() == json.loads(without_halves)
