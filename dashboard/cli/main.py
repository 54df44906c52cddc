"""`markerscope`: starts the dashboard, or runs one of the commands in `commands/`."""

import importlib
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
@click.version_option(package_name="markerscope")
@click.pass_context
def main(context: click.Context, port: int | None, no_browser: bool) -> None:
    """Find a small marker signature and judge it honestly. With no command, start the dashboard."""
    if context.invoked_subcommand is None:
        from streamlit.web.cli import main as streamlit

        flags = [f"--server.port={port}"] * bool(port) + ["--server.headless=true"] * no_browser
        streamlit(["run", str(Path(__file__).parents[1] / "app.py"), *flags])


for _module in pkgutil.iter_modules(commands.__path__):
    main.add_command(importlib.import_module(f"{commands.__name__}.{_module.name}").command, _module.name)
