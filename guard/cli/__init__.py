"""The command line. Each command's module is imported only when it is called."""

from importlib import import_module

import click

from guard import __version__

_COMMANDS = {
    "check": "check",
    "doctor": "setup",
    "explain": "explain",
    "hook": "setup",
    "init": "setup",
    "install": "setup",
    "lsp": "lsp",
    "plan": "plan",
    "scratch": "scratch",
    "skills": "skills",
    "uninstall": "setup",
}

config_option = click.option(
    "--config", "config_file", type=click.Path(), metavar="FILE", help="Use FILE, not .guard.yaml."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class LazyGroup(click.Group):
    """`modules` says which module of this package defines each command."""

    def __init__(self, name: str, modules: dict[str, str], about: str) -> None:
        super().__init__(name, help=about, context_settings={"help_option_names": ["-h", "--help"]})
        self._modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._modules:
            return None
        command: click.Command = getattr(import_module(f"guard.cli.{self._modules[cmd_name]}"), cmd_name)
        return command


def invoke(command: click.Command, argv: list[str], name: str, **extra: object) -> int:
    """A command returns its exit code, or nothing for 0."""
    try:
        return command.main(argv, name, standalone_mode=False, **extra) or 0  # type: ignore[call-overload]
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort as abort:
        raise KeyboardInterrupt(str(abort.__cause__ or "")) from None


def main(argv: list[str]) -> int:
    about = "Guard skills, plugins, scratch files and delegation plans in a git repository."
    root = LazyGroup("guard", _COMMANDS, about)
    return invoke(click.version_option(__version__, message="guard %(version)s")(root), argv, "guard")
