"""``downdip watch``."""

import time
from typing import TYPE_CHECKING, Any

import click

import downdip
from downdip.cli.console import INPUT_FOLDER, SOME_FAILED, announcing_compilation
from downdip.cli.steer import steer
from downdip.runtime.errors import InputError

if TYPE_CHECKING:
    from downdip.wells.workflows.watcher import WatchResult


@click.command(params=[p for p in steer.params if p.name not in ("log", "survey", "method")])
@click.argument("folder", type=INPUT_FOLDER, metavar="DIR")
@click.option(
    "--bit-offset",
    type=float,
    metavar="LENGTH",
    help="From the GR sensor to the bit, in the log's unit.  [default: 50 ft]",
)
@click.option(
    "--dogleg",
    type=float,
    default=3.0,
    show_default=True,
    metavar="DEGREES",
    help="The sharpest turn to suggest, per 100 ft or 30 m.",
)
@click.option(
    "--independent-crew",
    is_flag=True,
    help="Has no effect: how the crew steers is inferred.",
)
@click.option("--once", is_flag=True, help="Write one report and stop.")
@click.pass_context
def watch(context: click.Context, **options: Any) -> None:
    """Refresh a well's report as its deliveries arrive in DIR.

    A file in DIR with "typewell" in its name serves as --typewell, a table of tops as --tops, and
    controls.toml as --controls.
    """
    if not options["once"]:
        click.echo(f"Watching {options['folder']}. Press Ctrl+C to stop.", err=True)
    told: set[str] = set()
    try:
        with announcing_compilation():
            result = downdip.watch(listener=lambda news: _announce(news, told), **options)
    except KeyboardInterrupt:
        if options["once"]:
            raise
        return
    if result is not None:
        _announce(result, told)
        context.exit(SOME_FAILED if result.left_out else 0)


def _announce(news: "WatchResult | InputError", told: set[str]) -> None:
    """Print a report's headline, and those of its remarks that the one before did not have."""
    clock = time.strftime("%H:%M:%S")
    if isinstance(news, InputError):
        click.echo(f"{clock} No new report: {news}", err=True)
        return
    remarks = [f"Note: {note}" for note in news.summary.notes]
    remarks += [f"Warning: {warning.message}" for warning in news.summary.warnings]
    for remark in remarks:
        if remark not in told:
            click.echo(remark, err=True)
    told.clear()
    told.update(remarks)
    click.echo(f"{clock} {news.summary.headline}")
    click.echo(f"Report {news.number}: {news.out / 'report.html'}")
