"""An adapter for token-store.plan.yaml. It follows a script where yours would call a model.

To make a real one, replace `work` and `review` with calls to your provider that stop at `limits.maxTotalTokens`, and
report the tokens that the provider counted.
"""

import json
import sys
from pathlib import Path

PROJECT = Path("examples/project")
OLD_IMPORT = "from legacy import"
NEW_IMPORT = "from store import"


def work(request):
    """Moves the files that the task owns to the store, or lists those left to move. Returns a summary."""
    owned = request["task"].get("owns")
    if not owned:
        readers = [file.name for file in sorted(PROJECT.glob("*.py")) if OLD_IMPORT in file.read_text("utf-8")]
        return f"Readers of the old tokens: {', '.join(readers) or 'none'}."
    for file in map(Path, owned):
        file.write_bytes(file.read_bytes().replace(OLD_IMPORT.encode(), NEW_IMPORT.encode()))
    return "Took the tokens from the store."


def review(request):
    """Passes a patch that changes nothing but the import."""
    lines = Path(request["patch"]).read_text("utf-8").splitlines() if request["patch"] else []
    added = [line for line in lines if line.startswith("+") and not line.startswith("+++")]
    if added and all(NEW_IMPORT in line for line in added):
        return {"reviewPassed": True, "summary": "Only the import changes."}
    return {"reviewPassed": False, "summary": "Expected a new import, and nothing else."}


def main():
    request = json.load(sys.stdin)
    if request["role"] == "review":
        result = review(request)
    else:
        summary = work(request)
        scratch = request["task"]["scratch"]
        Path(scratch).write_text(summary + "\n", "utf-8")
        result = {"path": scratch, "evidencePresent": True, "summary": summary}
    json.dump({"totalTokens": 0, "result": result}, sys.stdout)


if __name__ == "__main__":
    main()
