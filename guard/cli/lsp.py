"""`guard lsp`."""

from importlib.util import find_spec

import click

from guard.cli import config_option
from guard.core.errors import GuardError
from guard.engine.options import Options


@click.command()
@click.option("--strict", is_flag=True, help="Also show what `guard check --strict` adds.")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
@config_option
def lsp(strict: bool, config_file: str | None) -> int:
    """Serve findings, fixes and completion to an editor, on standard input and output."""
    if not find_spec("pygls"):
        raise GuardError("this needs the extra frugal-guard[lsp]; in guard's checkout, run `pip install '.[lsp]'`")
    from guard.serve.lsp.server import serve

    return serve(Options(["skills", "plans", "plugins"], strict, config_file))
