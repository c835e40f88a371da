"""Measures search: python benchmarks/ranking.py LIBRARY QUERIES.jsonl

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
from pathlib import Path

from guard.engine.options import config_loader
from guard.library.library import Library


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library")
    parser.add_argument("queries", type=Path)
    args = parser.parse_args()
    scores, seconds = defaultdict(list), []
    with tempfile.TemporaryDirectory() as folder:
        library = Library.open(None, config_loader(), os.path.join(folder, "index.db"))
        print(f"{library.register(args.library).total:,} skills")
        for row in map(json.loads, args.queries.read_text(encoding="utf-8").splitlines()):
            start = time.perf_counter()
            found = [hit.skill_id for hit in library.search(row["query"], 5)]
            seconds.append(time.perf_counter() - start)
            relevant = set(row["relevant"])
            score = bool(relevant.intersection(found[:1])), len(relevant.intersection(found)) / len(relevant)
            for group in {"all", row.get("source", "all")}:
                scores[group].append(score)
        library.close()
    print("\n| queries | count | Hit@1 | Recall@5 |\n|---|---|---|---|")
    for group, rows in sorted(scores.items(), key=lambda item: (item[0] != "all", item[0])):
        hit, recall = (100 * statistics.mean(column) for column in zip(*rows, strict=True))
        print(f"| {group} | {len(rows)} | {hit:.1f} | {recall:.1f} |")
    print(f"\nMedian {statistics.median(seconds) * 1000:.1f} ms a query, in process.")


if __name__ == "__main__":
    main()
