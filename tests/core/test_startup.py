import sys

from guard.core import startup


def test_modules_are_imported_only_while_there_is_time_to_fill(tmp_path, monkeypatch):
    for name in ("while_waiting", "too_late"):
        (tmp_path / f"{name}.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    startup.import_while(lambda: "while_waiting" not in sys.modules, ["while_waiting", "too_late"])
    assert sys.modules.pop("while_waiting")
    assert "too_late" not in sys.modules
