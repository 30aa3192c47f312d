"""The ``downdip`` command. Each subcommand parses, calls one API function and prints.

Subcommands import the API inside their bodies, so that ``--help`` loads nothing heavy.
"""

from typing import Any

import click

from downdip.cli.console import REFUSED
from downdip.cli.evaluate import evaluate
from downdip.cli.fit import fit
from downdip.cli.inspect import inspect
from downdip.cli.predict import predict
from downdip.cli.seismic import seismic
from downdip.cli.simulate import simulate
from downdip.cli.steer import demo, steer
from downdip.cli.watch import watch
from downdip.runtime.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(REFUSED)


@click.group(
    cls=_Commands, commands=[demo, evaluate, fit, inspect, predict, seismic, simulate, steer, watch]
)
@click.version_option(package_name="downdip")
def main() -> None:
    """Geosteering and seismic modelling."""
