"""Which skills a scope may have made drift."""

from guard.config.context import Context
from guard.config.model import NAME
from guard.repo.listing import LINK
from guard.skills.find import LOCK_FILE, skills_of


def affected_skills(context: Context) -> set[str]:
    """Without what git ignores, which can never be in the lock."""
    folders = context.shared(skills_of).affected(context.scope)
    return {folder for folder in folders if not context.snapshot.is_forced(folder)}


def affected_links(context: Context) -> set[str]:
    """Links that come, go or change, and the skills that link to a file in scope."""
    scope = context.scope
    skills = context.shared(skills_of)
    live = (link.path for link in scope.snapshot.links if scope.touches_target(link))
    linking = set(filter(None, map(skills.owner, live)))
    before = (entry for change in (scope.changes or {}).values() for entry in change.before)
    return linking | {entry.path for entry in (*scope.entries, *before) if entry.mode == LINK}


def concerns(context: Context) -> bool:
    scope = context.scope
    if scope.changes is None:
        return True
    if scope.touches(LOCK_FILE) or scope.touches(NAME):
        return True
    return bool(context.shared(affected_skills) or context.shared(affected_links))
