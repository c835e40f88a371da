"""Measures search and the prompt hook: python benchmarks/ranking.py LIBRARY QUERIES.jsonl

Each line of the query file is {"query": "...", "relevant": ["skill-id", ...]}, and may name its "source".
The index is built in a temporary folder, and nothing is fetched, so usage plays no part.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from guard.engine.options import config_loader
from guard.library.library import Library
from guard.library.sessions import Message

# Prompts that need no skill. A model wrote and labelled them.
SMALL_TALK = Path(__file__).parent.parent / "tests/library/small-talk.txt"


class Result(NamedTuple):
    source: str
    is_first: bool  # a right skill is the first hit
    recall: float
    is_suggested: bool  # a right skill is the prompt hook's first suggestion
    seconds: float


def measure(library, row):
    relevant = set(row["relevant"])
    start = time.perf_counter()
    found = [hit.skill_id for hit in library.search(row["query"], 5)]
    seconds = time.perf_counter() - start
    suggested = [hit.skill_id for hit in library.suggest(Message(row["query"]))]
    return Result(
        source=row.get("source", "all"),
        is_first=not relevant.isdisjoint(found[:1]),
        recall=len(relevant.intersection(found)) / len(relevant),
        is_suggested=not relevant.isdisjoint(suggested[:1]),
        seconds=seconds,
    )


def print_table(results):
    groups = defaultdict(list, all=results)
    for result in sorted(results):
        if result.source != "all":
            groups[result.source].append(result)
    print("\n| queries | count | Hit@1 | Recall@5 | right first hits that the prompt hook loses |")
    print("|---|---|---|---|---|")
    for source, group in groups.items():
        firsts = [result for result in group if result.is_first]
        lost = sum(not result.is_suggested for result in firsts)
        hit = 100 * len(firsts) / len(group)
        recall = 100 * statistics.mean(result.recall for result in group)
        print(f"| {source} | {len(group)} | {hit:.1f} | {recall:.1f} | {lost} of {len(firsts)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library")
    parser.add_argument("queries", type=Path)
    args = parser.parse_args()
    rows = map(json.loads, args.queries.read_text(encoding="utf-8").splitlines())
    small_talk = SMALL_TALK.read_text(encoding="utf-8").splitlines()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Library.open(None, config_loader(), os.path.join(folder, "index.db"))) as library,
    ):
        print(f"{library.register(args.library).total:,} skills")
        results = [measure(library, row) for row in rows]
        answered = [prompt for prompt in small_talk if library.suggest(Message(prompt))]
    print_table(results)
    print(f"\nSuggestions for {len(answered)} of {len(small_talk)} prompts that need no skill: {answered}")
    print(f"Median {statistics.median(result.seconds for result in results) * 1000:.1f} ms a query, in process.")


if __name__ == "__main__":
    main()
