from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections
from filelock import FileLock, Timeout
from kombu import pools

from apps.matters import commands
from apps.matters.errors import Refusal
from apps.matters.joining import check_this_machine
from apps.matters.progress import terminal_progress
from apps.workspace.demo.starting import call_for_the_rest, demo_is_made, make_demo
from reviewplatform.listening import add_listener_arguments, free_listener
from reviewplatform.starting import preload
from reviewplatform.supervisor import supervise

# Two for jobs, so that a short job never waits behind a long load.
WORKERS = [["worker", "training"], ["worker", "jobs"], ["worker", "jobs"]]
# Slow to import, and wanted by several of the processes.
SHARED = [
    "reviewplatform.wsgi",
    "apps.matters.management.commands.worker",
    "apps.modeling.core.training",
    "apps.modeling.core.scanning",
    "sklearn.svm",
]


class Command(commands.Command):
    help = "Run the web server and the workers until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_listener_arguments(parser)
        parser.add_argument(
            "--demo",
            nargs="?",
            const="full",
            choices=["full", "bare"],
            help="first make a matter of invented mail, if it is new; bare leaves out the simulated reviewers' work",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            only_server = FileLock(settings.DATA_FOLDER / "serve.lock").acquire(blocking=False)
        except Timeout:
            raise Refusal(
                f"Another `serve` is using {settings.DATA_FOLDER}. Stop it, or set REVIEWPLATFORM_DATA elsewhere."
            ) from None
        with only_server:
            check_this_machine()
            listener = free_listener(options["host"], options["port"])
            self.stderr.write(f"Starting, with data in {settings.DATA_FOLDER}. Ctrl-C stops it.", style_func=str)
            preload(*SHARED)
            if options["demo"]:
                self.prepare_demo(full=options["demo"] == "full")
            connections.close_all()
            pools.reset()  # Making the demo connects to the broker.
            supervise([["web", "--host", str(listener.ip), "--port", str(listener.port)], *WORKERS])

    def prepare_demo(self, *, full: bool) -> None:
        if not demo_is_made():
            self.stderr.write("Making the demo matter. This happens once.", style_func=str)
        with terminal_progress() as progress:
            matter = make_demo(progress)
        if full:
            call_for_the_rest(matter)
