"""`markerscope`: starts the dashboard, or runs one of the commands in `commands/`."""

import importlib
import os
import pkgutil
from pathlib import Path
from typing import Any

import click

from markerscope.core.errors import UserError
from markerscope.dashboard.cli import commands


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Group, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.option("--port", type=click.IntRange(1, 65535), help="The dashboard's port.  [default: 8501]")
@click.option("--no-browser", is_flag=True, help="Don't open a browser.")
@click.option("--host", metavar="ADDRESS", help="Listen here, such as 0.0.0.0. Visitors then need a token.")
@click.option("--url", metavar="URL", help="The address that visitors type, behind a proxy or an alias.")
@click.option(
    "--allow", metavar="EMAIL", multiple=True, help="Use OIDC login and admit these, such as '*@lab.org'."
)
@click.option(
    "--demo",
    metavar="[WORKSPACE]",
    is_flag=False,
    flag_value="",
    help="Serve the samples, or a saved workspace, with no uploads and with bounded jobs.",
)
@click.option(
    "--keep",
    metavar="MINUTES",
    type=click.FloatRange(0, min_open=True),
    help="Hold a visitor's work this long after their last tab closes.  [default: 240; 30 in a demo]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run long analyses on this Dask scheduler.")
@click.option(
    "--jobs", metavar="N", type=click.IntRange(1), help="Threads for each analysis.  [default: all]"
)
@click.version_option(package_name="markerscope")
@click.pass_context
def main(context: click.Context, **options: Any) -> None:
    """Find a small marker signature and judge it honestly. With no command, start the dashboard."""
    given = {name: value for name, value in options.items() if value not in (None, False, ())}
    if context.invoked_subcommand is None:
        _start(given)
    elif given:
        flag = "--" + next(iter(given)).replace("_", "-")
        raise click.UsageError(f"{flag} here is for the dashboard. A command's options go after its name.")


def _start(given: dict[str, Any]) -> None:
    from streamlit.web.cli import main as streamlit

    server = {"port": "port", "host": "address", "no_browser": "headless"}
    flags = [f"--server.{option}={given.pop(name)}" for name, option in server.items() if name in given]
    if "demo" in given:
        given |= {"demo": 1, "workspace": given["demo"]}
    for name, value in given.items():
        os.environ[f"MARKERSCOPE_{name.upper()}"] = ",".join(value) if name == "allow" else str(value)
    streamlit(["run", str(Path(__file__).parents[1] / "app.py"), *flags])


for _module in pkgutil.iter_modules(commands.__path__):
    main.add_command(importlib.import_module(f"{commands.__name__}.{_module.name}").command, _module.name)
