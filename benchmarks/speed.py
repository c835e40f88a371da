"""Times guard beside its peers: python benchmarks/speed.py LIBRARY [--large TEN_TIMES_THE_LIBRARY]

A library is a git repository with skills in skills/*/SKILL.md. It is cloned, and never changed.
agnix, skillsaw and check-jsonschema must be on PATH; so must pre-commit and prek for the group `runners`.
"""

import argparse
import json
import multiprocessing
import os
import random
import sys
import tempfile
from pathlib import Path

import rows
from clone import PROMPTS, Clone
from timing import compare, print_header


def measure(group, library, rounds, prompts):
    with tempfile.TemporaryDirectory() as folder:
        for ours, theirs, goal in group(Clone(library, Path(folder, "library"), prompts)):
            compare(ours, theirs, goal, rounds if goal else max(3, rounds // 3))


def main():
    groups = {group.__name__: group for group in rows.GROUPS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=os.path.abspath)
    parser.add_argument("--large", type=os.path.abspath)
    parser.add_argument("--only", nargs="+", choices=groups, default=list(groups))
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--queries", type=Path, help="search for a sample of these, in the form of ranking.py")
    args = parser.parse_args()
    prompts = PROMPTS
    if args.queries:
        prompts = [json.loads(line)["query"] for line in args.queries.read_text(encoding="utf-8").splitlines()]
        random.Random(0).shuffle(prompts)
    print_header()
    for name in args.only:
        library = args.large if name == "large" else args.library
        if library:
            # A process reports its parent's memory as its own peak, so no group may leave this one larger.
            process = multiprocessing.Process(target=measure, args=(groups[name], library, args.rounds, prompts))
            process.start()
            process.join()
            if process.exitcode:
                sys.exit(process.exitcode)


if __name__ == "__main__":
    main()
