"""An SQLite that lacks something is simulated by an authorizer that refuses it, on the real one."""

import sqlite3

import pytest
from support import KILN, skill_md

from guard.core import database
from guard.engine.options import config_loader
from guard.library.library import Library


def refuse(monkeypatch, feature):
    connect = database.connect

    def authorize(action, *names):
        if feature in names:
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    def connect_without(path, patience):
        db = connect(path, patience)
        db.set_authorizer(authorize)
        return db

    monkeypatch.setattr(database, "connect", connect_without)


@pytest.fixture
def library(folder, monkeypatch):
    folder.put({KILN: skill_md()})
    monkeypatch.chdir(folder.root)
    library = Library.open(None, config_loader(), "index.db")
    yield library
    library.close()


def test_without_fts5(library, monkeypatch):
    refuse(monkeypatch, "fts5")
    with pytest.raises(database.UnsupportedError, match=r"built without FTS5; guard needs SQLite 3\.27"):
        library.search("kiln")


def test_too_old(library, monkeypatch):
    refuse(monkeypatch, "fts5")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(database.UnsupportedError, match="is too old"):
        library.index()


def test_without_json_a_sound_index_is_not_taken_for_ruined(library, folder, monkeypatch):
    library.index()
    before = (folder.root / "index.db").read_bytes()
    refuse(monkeypatch, "json_each")
    with pytest.raises(database.UnsupportedError, match="built without JSON"):
        library.search("schedlues")
    assert (folder.root / "index.db").read_bytes() == before
