"""A dry-run adapter for `guard plan run`. It shows the protocol, and calls no model.

To make a real one, replace `work` with a call to your provider that stops at `max_tokens`.
"""

import json
import sys
from pathlib import Path


def work(task, max_tokens):
    """Returns the evidence, the tokens used, and whether the checks and the review passed.

    A real adapter reports a gate as passed only after it has run the task's `checks`, or had the work reviewed.
    """
    evidence = f"# {task['id']}\n\nDry run of: {task.get('objective', 'no objective')}\n"
    return evidence, max_tokens // 2, True, True


def main():
    request = json.load(sys.stdin)
    task = request["task"]
    evidence, tokens, verified, reviewed = work(task, request["limits"]["maxTotalTokens"])
    Path(task["scratch"]).write_text(evidence, encoding="utf-8")
    result = {"path": task["scratch"], "evidencePresent": True, "verifyPassed": verified, "reviewPassed": reviewed}
    json.dump({"totalTokens": tokens, "result": result}, sys.stdout)


if __name__ == "__main__":
    main()
