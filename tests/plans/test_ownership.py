import itertools
import random
import re
import tracemalloc

import pytest
from support import PLAN, Symlink, job, plan_yaml

from guard.plans.check_plans import check_plans
from guard.plans.graph import Graph
from guard.plans.ownership import shapes
from guard.plans.ownership.owners import Owners
from guard.plans.ownership.patterns import EntryError, covers, read_entry
from guard.plans.ownership.sieve import as_bits, sieve_of
from guard.plans.reading.builder import plan_from_data


def raised(*jobs):
    problems = check_plans([plan_from_data(jobs)])
    return [problem.rule.id for problem in problems if not problem.rule.strict_only]


def reference(entry):
    """What the manual says that an entry means, as a regular expression."""
    meanings = {"**/": "(.+/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    tokens = re.findall(r"(?<![^/])\*\*/|\*\*|.", entry.rstrip("/"))
    body = "".join(meanings.get(token, token) for token in tokens)
    if entry.endswith("/"):
        return body + "/.+"
    if re.search(r"[*?][^/]*$", entry):
        return body
    return body + "(/.+)?"


@pytest.fixture(scope="module")
def meanings():
    """Entries, each with the paths that it names."""
    rng = random.Random(0)
    names = ["a", "b", "aa", "ab", "ba", "bb"]
    paths = ["/".join(each) for depth in (1, 2, 3, 4) for each in itertools.product(names, repeat=depth)]
    segments = ["a", "b", "ab", "*", "?", "a*", "*b", "**", "?b", "*a*", "a**b", "**a"]
    entries = {"/".join(rng.choices(segments, k=rng.randint(1, 2))) for _ in range(150)}
    entries |= {"**/a/**", "**/?b/**"}
    entries |= {entry + "/" for entry in entries if "**" not in entry}
    return {entry: set(filter(re.compile(reference(entry)).fullmatch, paths)) for entry in sorted(entries)}


def test_clashes_agree_with_trying_every_path(meanings):
    patterns = list(map(read_entry, meanings))
    owners = Owners(enumerate(patterns))
    for one, pattern in zip(meanings, patterns, strict=True):
        for task, other in enumerate(meanings):
            has_common_path = not meanings[one].isdisjoint(meanings[other])
            assert bool(owners.first_overlap(pattern, owners.stakes_of(task))) == has_common_path, (one, other)


def test_covering_agrees_with_the_reference(meanings):
    # `a/` also covers the path `a` itself, which may be a submodule.
    entries = [entry for entry in meanings if not re.fullmatch(r"[ab/]+/", entry)]
    patterns = list(map(read_entry, entries))
    owners = Owners(enumerate(patterns))
    for path in ["a", "ab", "a/b", *random.Random(0).sample(sorted(meanings["**"]), 150)]:
        expected = {task for task, entry in enumerate(entries) if path in meanings[entry]}
        assert {task for task, pattern in enumerate(patterns) if covers(pattern, path)} == expected, path
        assert owners.covering(path) == expected, path


@pytest.mark.parametrize(
    ("entry", "path", "expected"),
    [
        ("app/[id]/", "app/[id]/page.tsx", True),
        ("app/[id]/", "app/i/page.tsx", False),
        ("src/a.py", "src/*.py", False),
        ("src/?.py", "src/*.py", True),
        ("src/*", "src/new\nline", True),
        ("src/*", "src/a/b", False),
        ("src", "src2/a", False),
        ("vendor/lib/", "vendor/lib", True),
        (".", "any/thing", True),
        ("**/package.json", "package.json", True),
        ("**/package.json", "web/package.json/a", False),
        ("**/fixtures", "web/fixtures/a", True),
    ],
)
def test_covers(entry, path, expected):
    assert covers(read_entry(entry), path) is expected


FILES = ["README.md", "Makefile", "src/api/a.py", "web/package.json", "etc/conf.d/a", "docs/a.md", "{{name}}/a"]
AGAINST_THE_REPOSITORY = {
    "a link is what it leads to": ("lib/api/a.py", "src/", True),
    "nothing lies below a file": ("README.md", "**/*.py", False),
    "a folder is no file": ("src/api", "src/*", False),
    "a new name may become a folder": ("src/jobs", "**/*.py", True),
    "a file's name at any depth": ("**/package.json", "docs/**/*.md", False),
    "a file's name one folder down": ("*/package.json", "**/*.md", False),
    "a file's name without a suffix": ("**/Makefile", "docs/**/*.md", False),
    "such a file may appear in any folder": ("**/package.json", "docs/", True),
    "a name with a suffix that a folder has": ("**/conf.d", "docs/**/*.md", True),
    "braces that are in a real name": ("{{name}}/*.py", "src/", False),
}


@pytest.mark.parametrize("case", AGAINST_THE_REPOSITORY)
def test_entries_are_read_against_the_repository(repo, case):
    first, second, clashes = AGAINST_THE_REPOSITORY[case]
    repo.put(dict.fromkeys(FILES, "") | {"lib": Symlink("src")})
    repo.put({PLAN: plan_yaml(job("a", owns=[first]), job("b", owns=[second]))})
    assert repo.rules() == (["plan-ownership"] if clashes else [])
    repo.guard("check", PLAN, code=int(clashes))
    repo.guard("plan", "check", PLAN, code=int(clashes))
    repo.git("add", "-A")
    repo.guard("check", "--staged", code=int(clashes))


@pytest.mark.parametrize(("other", "is_explained"), [("**/*.py", True), ("**/*.md", False), ("docs/", False)])
def test_a_clash_that_needs_a_new_name_to_be_a_folder_says_so(other, is_explained):
    plan = plan_from_data([job("a", owns=["docs/new.md"]), job("b", owns=[other])])
    [clash] = check_plans([plan])
    assert ("If `docs/new.md` is to be a file, create it" in clash.hint) == is_explained


@pytest.mark.parametrize(
    ("entry", "hint"),
    [
        ("src/{api,jobs}/**", "`src/api/**`, `src/jobs/**`."),
        ("{a, b}/*.{c,h}", "`a/*.c`, `a/*.h`, `b/*.c`, `b/*.h`."),
        ("{a,{b,c}}", "`a`, `b`, `c`."),
        ("a{,.bak}", "`a`, `a.bak`."),
        ("v{1..3}", "one entry for each path"),
        ("src/{api", "one entry for each path"),
        pytest.param("{a,b}" * 800, "one entry for each path", id="too many to list"),
    ],
)
def test_braces_are_refused_with_what_to_write(entry, hint):
    with pytest.raises(EntryError, match="braces") as refusal:
        read_entry(entry)
    assert hint in refusal.value.hint


@pytest.fixture
def comparisons(monkeypatch):
    made = []
    monkeypatch.setattr("guard.plans.ownership.owners.overlap", lambda *two: made.append(two) or shapes.overlap(*two))
    return made


@pytest.mark.parametrize(
    "forms",
    [
        "src/{}/",
        "tests/test_{}_*.py",
        "**/x{}y*.py",
        "**/*_{}.md",
        "**/m{}/*.py",
        "src/v?_{}_*.py",
        "tests/**/test_m{}_*.py src/*/m{}/**",
        "a/*/*/*/*/*/*/*/m{}/** b/**/{}.md b/{}/*.py c/{}/*",
    ],
)
def test_a_wide_plan_compares_few_pairs(forms, comparisons):
    def owner(name, number):
        return job(name, owns=forms.replace("{}", str(number)).split())

    jobs = [owner(f"t{number}", number) for number in range(600)]
    entries = len(forms.split())
    assert raised(*jobs, owner("twin", 7)) == ["plan-ownership"] * entries
    assert len(comparisons) < 600 * entries * 5


@pytest.mark.parametrize("form", ["**/m{}/**", "src/*m{}*/*.py", "src/**/a_long_name_?_m{}_and_its_end/**/*.py"])
def test_the_owner_of_a_file_is_found_in_few_comparisons(form, comparisons):
    numbers = range(100, 700)
    owners = Owners((number, read_entry(form.format(number))) for number in numbers)
    for number in numbers:
        path = f"src/m{number}/a.py" if "?" not in form else f"src/a_long_name_x_m{number}_and_its_end/a.py"
        assert owners.covering(path) == {number}
    assert len(comparisons) < 600 * 3


@pytest.mark.parametrize(
    ("with_gaps", "other"),
    [
        ("**/m{}x/**", "src/m{}y/*.py"),
        ("src/*m{}x*.py", "src/m{}y.py"),
        ("src/*m{}x*/**", "src/xm{}/"),
        ("**/lib/*m{}x*/**/*.py", "src/lib/m{}/a*.py"),
        ("src/*a*m{}x*", "src/am{}.py"),
    ],
)
def test_a_chain_that_differs_between_gaps_compares_few_pairs(with_gaps, other, comparisons):
    jobs = [job("c99")]
    for number in range(100, 500):
        jobs.append(job(f"c{number}", owns=[with_gaps.format(number)], dependsOn=[f"c{number - 1}"]))
        jobs.append(job(f"s{number}", owns=[other.format(number)]))
    assert raised(*jobs) == []
    assert len(comparisons) < 400


def test_the_sieve_keeps_every_shape_that_overlaps():
    rng = random.Random(0)

    def segment():
        return rng.choice(["**", "".join(rng.choices("aaabbb?*", k=rng.randint(1, 5))).replace("**", "*")])

    every = sorted({shapes.shape_of_glob("/".join(segment() for _ in range(rng.randint(1, 6)))) for _ in range(400)})
    every += [shapes.shape_of_path("/".join(rng.choices(["a", "b", "ab", "bba", "abab"], k=4))) for _ in range(50)]
    numbers = {shape: [number for number, each in enumerate(every) if each == shape] for shape in every}
    sieve = sieve_of(numbers)
    for shape in every:
        overlapping = as_bits(number for number, other in enumerate(every) if shapes.overlap(shape, other))
        assert sieve.narrow(sieve.members, shape) & overlapping == overlapping, shape


def test_a_chain_after_many_small_owners_compares_few_pairs(comparisons):
    small = [job(f"s{number}", owns=[f"src/{number}.py"]) for number in range(500)]
    chain = [job(f"c{number}", owns=["src/"], dependsOn=[f"c{number - 1}"]) for number in range(500)]
    chain[0]["dependsOn"] = [each["id"] for each in small]
    assert raised(job("docs", owns=["docs/"]), *small, *chain) == []
    assert len(comparisons) < 3000


def test_entries_that_only_a_comparison_tells_apart_are_compared_once(comparisons):
    files = job("files", owns=[f"src/abcdefghijklmnopqrstu{number}.py" for number in range(20)])
    middles = [f"src/*u*{letter}*" for letter in "abcdefghijklmnoqrst"]  # each name has both, in the other order
    chain = [job(f"c{number}", owns=middles, dependsOn=[f"c{number - 1}"]) for number in range(1, 30)]
    assert raised(files, job("c0"), *chain) == []
    assert len(comparisons) == 19 * 20
    assert raised(files, job("late", owns=[*middles, "src/*u19*"])) == ["plan-ownership"]


def test_a_chain_of_ten_thousand():
    jobs = [job(f"t{number}", owns=["src/"], dependsOn=[f"t{number + 1}"]) for number in range(9_999)]
    assert raised(*jobs, job("t9999")) == []


def test_ancestors_take_memory_in_line_with_a_chain():
    def peak(length):
        chain = [[task - 1] for task in range(1, length)]
        graph = Graph([[], *chain, list(range(length))])
        tracemalloc.start()
        *_, last = (ancestors.bit_count() for _, ancestors in graph.with_inherited(lambda task: 1 << task))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert last == length
        return most

    assert peak(16_000) < 5 * peak(4_000)
