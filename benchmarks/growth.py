"""Times guard on each shape of input at two sizes: python benchmarks/growth.py [SHAPE]...

The larger input is four times the smaller, so a ratio well above 4 shows work that grows faster than the input.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from timing import Job, compare, print_header, run

SIZE = 400
MOST = 5


def skill(name, body="Body.\n", more=""):
    return f"---\nname: {name}\ndescription: Does the work of {name}.\n{more}---\n{body}"


def library(size, home="skills", **how):
    return {f"{home}/s{number}/SKILL.md": skill(f"s{number}", **how) for number in range(size)}


def config(**sections):
    return {".guard.yaml": json.dumps(sections)}


def each_skill(size):
    return [f"skills/s{number}/" for number in range(size)]


def exclusions(size):
    return library(2 * size) | config(exclude=each_skill(size))


def overrides(size):
    entries = [{"paths": [path], "rules": {"skill-broken-link": "off"}} for path in each_skill(size)]
    return library(size, body="[Gone](gone.md)\n") | config(overrides=entries)


def policies(size):
    entries = [{"paths": [path], "max-lines": 9} for path in each_skill(size)]
    return library(size) | config(skills={"policies": entries})


def comments(size):
    body = "<!-- guard: ignore skill-bom -->\n" * 5 * size
    body += " ".join(f"[Gone](gone{number}.md)" for number in range(5 * size))
    return library(1, body=body)


def mirrors(size):
    groups = [[f"p{number}/one", f"p{number}/other"] for number in range(size)]
    files = config(skills={"mirrors": groups})
    for roots in groups:
        for root in roots:
            files |= library(1, root)
    return files


def projects(size):
    files = {}
    for number in range(size):
        for client in (".claude", ".agents"):
            files |= library(1, f"p{number}/{client}/skills", body=client)
    return files


def catalogs(size):
    readmes = [f"p{number}/README.md" for number in range(size)]
    files = dict.fromkeys(readmes, "<!-- guard: catalog ./ -->\n<!-- guard: end -->\n")
    for number in range(size):
        files |= library(3, f"p{number}")
    return files | config(skills={"catalogs": readmes})


def nested(size):
    files = {f"skills/notes/{number}.txt": "" for number in range(4 * size)}
    return files | library(size) | {"skills/SKILL.md": skill("skills")}


def scripts(size):
    files = {}
    for number in range(size):
        files[f"skills/s{number}/SKILL.md"] = skill(f"s{number}", more=f"allowed-tools: Bash(tools/t{number}-*)\n")
        files[f"tools/t{number}-run.sh"] = "true\n"
    return files


def plugins(size):
    entries = [{"name": f"p{number}", "source": f"./p{number}"} for number in range(size)]
    files = {".claude-plugin/marketplace.json": json.dumps({"name": "m", "owner": {"name": "o"}, "plugins": entries})}
    for number in range(size):
        files[f"p{number}/agents/helper.md"] = skill(f"helper{number}")
        files |= library(1, f"p{number}/skills")
    return files


def task(name, **more):
    gates = {"highStakes": False, "requiresVerification": False}
    scratch = f".frugal-fable/run/{name}.md"
    return {"id": name, "tier": "construction", "upperBound": 1, "scratch": scratch, **gates, **more}


def ownership(size):
    tasks = [task("c0")]
    for number in range(1, size):
        tasks.append(task(f"c{number}", owns=[f"**/m{number}x/**"], dependsOn=[f"c{number - 1}"]))
        tasks.append(task(f"s{number}", owns=[f"src/m{number}y/*.py"]))
    return {"work.plan.yaml": json.dumps(tasks, indent=1)}


def scratch(size):
    return {f"p{number}/.frugal-fable/run/notes.md": "Private.\n" for number in range(5 * size)}


SHAPES = (exclusions, overrides, policies, comments, mirrors, projects, catalogs, nested, scripts, plugins)
SHAPES += (ownership, scratch)
COMMANDS = ("check", "check --staged", "skills diff --staged")


def staged(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    run(root, "git", "init", "-q")
    run(root, "git", "add", "-A")
    return root


def job(label, root, command):
    """With an empty cache."""

    def forget():
        shutil.rmtree(root / ".git/guard", ignore_errors=True)

    return Job(label, ["guard", *command.split()], root, before=forget, codes=(0, 1))


def measure(shape, folder):
    small = staged(folder / "small", shape(SIZE))
    large = staged(folder / "large", shape(4 * SIZE))
    for command in COMMANDS:
        compare(job(f"{shape.__name__}: `{command}`", large, command), job("a quarter", small, command), MOST, 1)


def main():
    by_name = {shape.__name__: shape for shape in SHAPES}
    print_header()
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory() as folder:
            measure(by_name[name], Path(folder))


if __name__ == "__main__":
    main()
