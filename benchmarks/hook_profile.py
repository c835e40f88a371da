"""Where the commit hook's time goes: python benchmarks/hook_profile.py LIBRARY

Runs the hook on one edited skill, and prints the median milliseconds of each kind of work.
"""

import ast
import statistics
import sys
import tempfile
import time
from pathlib import Path

from clone import Clone
from timing import run

# Each kind is timed without the kinds that run inside it.
PROBE = """
import _frozen_importlib as importer, os, sys, time
spent, stack, last = {}, ["parsing, rules and SQLite"], time.perf_counter()
def switch():
    global last
    now = time.perf_counter()
    spent[stack[-1]], last = spent.get(stack[-1], 0) + now - last, now
def timed(function, kind):
    def wrapper(*args, **more):
        switch(); stack.append(kind(*args))
        try: return function(*args, **more)
        finally: switch(); stack.pop()
    return wrapper
def module_kind(name, *_):
    if name.startswith("guard"): return "importing guard"
    return "importing PyYAML" if name.startswith("yaml") or stack[-1].endswith("YAML") else "importing other libraries"
importer._find_and_load = timed(importer._find_and_load, module_kind)
from guard.__main__ import main
from guard.repo.git import Call
for method in ("__init__", "finish"):
    setattr(Call, method, timed(getattr(Call, method), lambda *_: "starting git, and waiting for it"))
main(["hook", "pre-commit"]); switch()
os.write(1, str(spent).encode()); os._exit(0)
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        clone = Clone(Path(sys.argv[1]).resolve(), Path(folder, "library"))
        rounds = []
        for _ in range(31):
            clone.edit()
            spent = ast.literal_eval(run(clone.root, sys.executable, "-c", PROBE).splitlines()[-1])
            start = time.perf_counter()
            run(clone.root, sys.executable, "-c", "import os; os._exit(0)")
            rounds.append({"starting Python": time.perf_counter() - start, **spent})
    print("| work | ms |\n|---|---|")
    for kind in rounds[0]:
        print(f"| {kind} | {statistics.median(each[kind] for each in rounds[1:]) * 1000:.0f} |")


if __name__ == "__main__":
    main()
