"""What the attempts of one run share."""

from typing import NamedTuple

from guard.plans.running.calls.commands import Adapter
from guard.plans.running.calls.keepers import Keepers
from guard.plans.running.ledger import Ledger
from guard.plans.running.request import Requests
from guard.plans.running.site import Site
from guard.plans.running.watch import Watch


class Workers(NamedTuple):
    adapter: Adapter
    reviewer: Adapter | None
    timeout: float  # seconds for each call and each check


class Means(NamedTuple):
    site: Site
    shared: Watch
    workers: Workers
    keepers: Keepers
    requests: Requests
    ledger: Ledger
