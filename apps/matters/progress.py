import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int | None = None, failed: int = 0) -> None: ...


def silent(stage: str, done: int, total: int | None = None, failed: int = 0) -> None:
    """Progress that nobody watches."""


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    columns = ("{task.description}", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        tasks: dict[str, progress.TaskID] = {}

        def show(stage: str, done: int, total: int | None = None, failed: int = 0) -> None:
            if stage not in tasks:
                tasks[stage] = bar.add_task(stage, total=total)
            description = f"{stage} ({failed:,} failed)" if failed else stage
            bar.update(tasks[stage], description=description, completed=done, total=total)

        yield show
