"""Setting Django up in a new process."""

import atexit
import gc

import django


def start_django() -> None:
    """Modules are not garbage, yet searching them for some at the start and the end is a third of a short command."""
    gc.disable()
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.enable()
    atexit.register(gc.freeze)
