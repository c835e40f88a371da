"""A throw-away clone of a library, and the edits that the benchmarks make to it."""

import itertools
import os
import shutil
import time

from timing import Job, run

PROMPTS = (
    "merge two pdf files and extract their tables",
    "Our deploys keep failing at the database migration step, so help me plan a safe rollback for next week",
    "write unit tests for a react component",
)


class Clone:
    def __init__(self, library, folder, prompts=PROMPTS):
        self.root = folder
        self.prompts = prompts
        run(folder.parent, "git", "clone", "-q", "-c", "gc.auto=0", str(library), str(folder))
        self.skills = sorted(folder.glob("skills/*/SKILL.md"))
        self.skill = self.skills[len(self.skills) // 2]
        self.edits = itertools.count()
        os.sync()
        time.sleep(2.1)  # git and guard both read a file again while it is as new as their own record of it
        self.git("update-index", "--refresh", "--force-write-index")

    def git(self, *args):
        return run(self.root, "git", *args)

    def stage(self, *paths):
        for path in paths:
            with open(self.root / path, "a") as file:
                file.write(f"\nEdit {next(self.edits)}.\n")
        self.git("add", "--", *map(str, paths))

    def edit(self):
        self.stage(self.skill)

    def commit(self, files=None):
        for name, text in (files or {}).items():
            (self.root / name).write_text(text)
            self.git("add", name)
        self.git("commit", "-qnm", "benchmark")

    def guard(self, *args):
        return run(self.root, "guard", *args)

    def given(self, text):
        """A file outside the clone, for a command's standard input."""
        path = self.root.with_name(f"input-{next(self.edits)}")
        path.write_text(text)
        return path

    def forget(self):
        shutil.rmtree(self.root / ".git/guard", ignore_errors=True)

    def reset(self):
        self.git("reset", "-q", "--hard", "origin/HEAD")

    def job(self, label, *command, **how):
        return Job(label, list(command), self.root, **how)

    def search(self, label):
        job = self.job(label, "guard", "skills", "search", "")
        prompts = itertools.cycle(self.prompts)

        def ask_anew():
            job.command[-1] = next(prompts)

        job.before = ask_anew
        return job
