"""Which manager a repository uses."""

from collections.abc import Callable

from guard.setup.managers.base import Manager
from guard.setup.managers.folder import Folder
from guard.setup.managers.husky import Husky
from guard.setup.managers.lefthook.manager import Lefthook
from guard.setup.managers.runner import Runner
from guard.setup.site import Site

Choice = Callable[[Site], Manager]


def unavoidable(site: Site) -> Manager:
    """The one that would remove or ignore a plain hook. A runner does neither."""
    if site.hooks_off:
        return Manager(site)
    manager = Lefthook.installed(site) or Husky.installed(site)
    if manager:
        return manager
    if site.is_private:
        return Manager(site)
    return Folder(site)


def preferred(site: Site) -> Manager:
    """The one that is at work or, failing that, the one that the team has committed a config for."""
    manager = unavoidable(site)
    if manager.name or site.hooks_off:
        return manager
    installed = Runner.installed(site)
    return installed or Husky.configured(site) or Lefthook.configured(site) or Runner.configured(site) or manager
