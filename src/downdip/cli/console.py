"""What the subcommands share: exit statuses, options, remarks and the progress bar."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from downdip.runtime.errors import with_flags

if TYPE_CHECKING:
    from downdip.wells.workflows.fields.tasks import Failure

SOME_FAILED = 1
REFUSED = 2
INTERRUPTED = 130
_NOTES_SHOWN = 10

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
INPUT_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)
UNIT = click.Choice(["ft", "m"], case_sensitive=False)

acquisition_option = click.option(
    "--acquisition", type=INPUT_FILE, help="The survey, as a JSON file.  [default: OpenFWI's]"
)
device_option = click.option(
    "--device",
    type=click.Choice(["cpu", "cuda"]),
    default="cpu",
    show_default=True,
    help="Where the solver runs.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), help="Cores to use.  [default: all]"
)
model_option = click.option(
    "--model", type=INPUT_FOLDER, metavar="DIR", help="A model that `downdip fit` wrote."
)
offsets_option = click.option(
    "--offsets", type=INPUT_FOLDER, metavar="DIR", help="A folder of interpreted wells nearby."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a progress callback that draws on a terminal and is silent elsewhere."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Explain the wait, once, if numba has to compile a kernel that is not in its cache."""
    from numba.core import event

    class Announcer(event.Listener):
        told = False

        def on_start(self, _: event.Event) -> None:
            if not self.told:
                click.echo("Compiling for this machine. Later runs start at once.", err=True)
            self.told = True

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


def echo_remarks(notes: Sequence[str], failures: Sequence["Failure"], *, rest: str) -> None:
    """Print the first notes, where the ``rest`` of them are, and every failure."""
    for note in notes[:_NOTES_SHOWN]:
        click.echo(f"Note: {with_flags(note)}", err=True)
    if (unshown := len(notes) - _NOTES_SHOWN) > 0:
        click.echo(f"Note: {unshown:,} more notes {rest}.", err=True)
    for failure in failures:
        click.echo(f"Failed: {failure.well}: {with_flags(failure.reason)}", err=True)
