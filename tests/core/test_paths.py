import random

from guard.core.paths import SortedPaths, is_within, is_within_any


def test_the_quick_ways_to_what_lies_in_a_folder_agree_with_the_plain_one():
    rng = random.Random(0)
    names = ["a", "a-b", "a.b", "a0", "ab", "b", "é"]  # some sort before `a/`, and some after
    paths = sorted({"/".join(rng.choices(names, k=rng.randrange(4))) for _ in range(200)})
    known = SortedPaths(reversed(paths))
    for folder in paths:
        assert sorted(known.within(folder)) == [path for path in paths if is_within(path, folder)]
        assert known.starting_with(folder) == [path for path in paths if path.startswith(folder)]
        folders = set(rng.sample(paths, 3))
        assert is_within_any(folder, folders) == any(is_within(folder, each) for each in folders)
