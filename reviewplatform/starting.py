"""Setting Django up in a new process."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import django


def start_django() -> None:
    with _uncollected():
        django.setup()
    atexit.register(gc.freeze)


def preload(*modules: str) -> None:
    """Import now what requests or tasks would wait for. Processes that are forked afterwards share it."""
    with _uncollected():
        for module in modules:
            import_module(module)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Modules are not garbage, yet searching them for some at the start and the end is a third of a short command."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
