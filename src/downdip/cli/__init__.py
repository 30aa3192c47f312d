"""The ``downdip`` command. Each subcommand parses, calls one API function and prints.

The API loads on first use, so that ``--help`` loads nothing heavy.
"""

import io
import signal
import sys
from typing import Any

import click

from downdip.cli.console import INTERRUPTED, REFUSED
from downdip.cli.evaluate import evaluate
from downdip.cli.fit import fit
from downdip.cli.inspect import inspect
from downdip.cli.predict import predict
from downdip.cli.seismic import seismic
from downdip.cli.simulate import simulate
from downdip.cli.steer import demo, steer
from downdip.cli.watch import watch
from downdip.runtime.errors import explain, showing_flags
from downdip.runtime.startup import collect_garbage_sparingly


class _Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        collect_garbage_sparingly()
        # Windows gives redirected output a code page that lacks most of the world's letters.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        # A terminated command then removes its half-written files, as it does at Ctrl-C.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        return super().__call__(*args, **kwargs)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        resolved = super().resolve_command(ctx, args)
        _, command, rest = resolved
        if isinstance(command, click.Group) and rest:
            command = command.get_command(ctx, rest[0])
        if command:
            flags = {each.name: _flag(each) for each in command.params if each.name}
            ctx.with_resource(showing_flags(flags))
        return resolved

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Earlier results are whole.", err=True)
            ctx.exit(INTERRUPTED)
        except Exception as error:
            if (message := explain(error)) is None:
                raise
            click.echo(f"Error: {message}", err=True)
            ctx.exit(REFUSED)


def _flag(parameter: click.Parameter) -> str:
    is_option = isinstance(parameter, click.Option)
    return parameter.opts[0] if is_option else parameter.human_readable_name


@click.group(
    cls=_Commands, commands=[demo, evaluate, fit, inspect, predict, seismic, simulate, steer, watch]
)
@click.version_option(package_name="downdip")
def main() -> None:
    """Geosteering, and seismic modelling and inversion."""
