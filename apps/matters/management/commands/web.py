from argparse import ArgumentParser
from typing import Any

from django.db import connections
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from apps.matters import commands
from reviewplatform.supervisor import die_with_supervisor


class Command(commands.Command):
    help = "Run the web server alone. `serve` starts its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--processes", type=int, default=2)

    def handle(self, *args: Any, **options: Any) -> None:
        die_with_supervisor()
        connections.close_all()  # The server forks, and a connection must not be shared.
        Granian(
            "reviewplatform.wsgi:application",
            address=options["host"],
            port=options["port"],
            interface=Interfaces.WSGI,
            workers=options["processes"],
            blocking_threads=8,
            blocking_threads_idle_timeout=600,
            respawn_failed_workers=True,
            respawn_interval=0.5,
            workers_kill_timeout=2,
            log_level=LogLevels.error,
        ).serve()
