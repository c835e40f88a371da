"""The problems of agents and commands. They follow from a file's bytes and its kind, so the cache keeps them."""

from collections.abc import Collection, Iterator
from functools import partial

from guard.config.context import Context
from guard.core.rule import Problem
from guard.plugins import rules
from guard.plugins.prompts import Kind, Prompt
from guard.skills.examiner import examiner_of
from guard.skills.facts import Raised, as_raised
from guard.skills.memo import Memo

_BY_ID = {rule.id: rule for rule in rules.ALL}


def check_prompts(context: Context, prompts: Collection[Prompt]) -> Iterator[Problem]:
    reading = context.shared(examiner_of).reading
    for kind in Kind:
        memo = Memo(reading, kind.name.lower(), partial(_examine, kind), as_raised)
        for file, raised in memo.of(prompt.file for prompt in prompts if prompt.kind is kind).items():
            yield from (each.problem(_BY_ID[each.rule_id], file.path) for each in raised)


def _examine(kind: Kind, data: bytes | None) -> list[Raised]:
    from guard.plugins.agents import check_prompt  # PyYAML, which a repeated check does without

    return [Raised.of(problem) for problem in check_prompt(kind, data)]
