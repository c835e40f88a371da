"""Guard's entries in the config of pre-commit or prek."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from guard.core.stages import REINDEX_HOOKS
from guard.engine.guards import NAMES
from guard.setup.editing.documents import Addition, items, mapping
from guard.setup.scripts import shell
from guard.setup.scripts.calls import Call, call_in

CHECK_STAGES = ("pre-commit", "pre-merge-commit", "pre-push")
_OLD_NAMES = {"commit": "pre-commit", "merge-commit": "pre-merge-commit", "push": "pre-push"}


class Entry(NamedTuple):
    names: set[str]  # what SKIP takes
    keys: list[str | int]  # where it stands in the config
    call: Call
    stages: list[str]
    always_run: bool | None
    needs_path: bool  # False where the runner installs guard itself

    def serves(self, stage: str) -> bool:
        if stage not in self.stages:
            return False
        return self.call.serves(stage) or (stage == "pre-push" and self.call.args[:2] == ["hook", "runner"])

    @property
    def has_options(self) -> bool:
        return any(word.startswith("--") for word in self.call.args)


def entries(config: dict[str, Any]) -> Iterator[Entry]:
    for keys, repo, hook in _hooks(config):
        if repo.get("repo") != "local":
            hook = _manifest(str(hook.get("id"))) | hook
        words = shell.first_words(str(hook.get("entry", "")))
        call = call_in(words + [str(word) for word in items(hook.get("args"))])
        if not call:
            continue
        named = items(hook.get("stages")) or items(config.get("default_stages")) or [*CHECK_STAGES, *REINDEX_HOOKS]
        yield Entry(
            names={str(hook[key]) for key in ("id", "alias") if key in hook},
            keys=keys,
            call=call,
            stages=[_OLD_NAMES.get(str(stage), stage) for stage in named],
            always_run=hook.get("always_run"),
            needs_path=hook.get("language") in ("system", "unsupported"),
        )


def others_use(config: dict[str, Any], stage: str) -> bool:
    """Whether the config names this stage for something other than guard."""
    ours = [entry.keys for entry in entries(config)]
    named = [config.get("default_stages"), config.get("default_install_hook_types")]
    named += [hook.get("stages") for keys, _, hook in _hooks(config) if keys not in ours]
    return any(stage in items(stages) for stages in named)


def _hooks(config: dict[str, Any]) -> Iterator[tuple[list[str | int], dict[str, Any], dict[str, Any]]]:
    for repo_number, repo in enumerate(map(mapping, items(config.get("repos")))):
        for hook_number, hook in enumerate(map(mapping, items(repo.get("hooks")))):
            yield ["repos", repo_number, "hooks", hook_number], repo, hook


def _manifest(hook_id: str) -> dict[str, Any]:
    """What guard's .pre-commit-hooks.yaml says of an id."""
    name = hook_id.removeprefix("guard-")
    if hook_id == "guard":
        return {"entry": "guard hook runner", "always_run": True, "stages": list(CHECK_STAGES)}
    if hook_id == "guard-reindex":
        return {"entry": "guard hook post-checkout", "always_run": True, "stages": list(REINDEX_HOOKS)}
    if name != hook_id and name in NAMES:
        return _manifest("guard") | {"entry": f"guard hook runner --only {name}"}
    return {}


def new_entry(hook_id: str) -> Addition:
    source = _published_at()
    if source:
        return Addition(["repos"], [source | {"hooks": [{"id": hook_id}]}])
    hook = {"id": hook_id, "name": hook_id} | _manifest(hook_id)
    hook |= {"language": "system", "pass_filenames": False, "verbose": True}
    return Addition(["repos"], [{"repo": "local", "hooks": [hook]}])


def _published_at() -> dict[str, Any] | None:
    """The repository and commit that this guard was installed from, if a teammate could fetch it too."""
    from importlib import metadata  # a tenth of the time of `guard install`, which never gets here

    origin = json.loads(metadata.distribution("frugal-guard").read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    commit = origin.get("vcs_info", {}).get("commit_id")
    if not commit or not re.match(r"(https?|ssh|git)://|[\w.-]+@[\w.-]+:", url):
        return None
    # These lines get committed, so a token in the URL has to stay behind.
    return {"repo": re.sub(r"^(https?://)[^/@]*@", r"\1", url), "rev": commit}
