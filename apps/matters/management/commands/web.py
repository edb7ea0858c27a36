import sys
import threading
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connections
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server.mp import WorkerProcess

from apps.matters import commands
from apps.matters.invitations import first_admin_link, remember_address, site_address
from apps.matters.joining import check_this_machine
from reviewplatform.listening import Listener, add_listener_arguments, free_listener, load_application
from reviewplatform.logs import log_uncaught
from reviewplatform.starting import preload

# Every view, and the libraries that some of them import only when they are called.
SLOW_TO_IMPORT = ["reviewplatform.wsgi", "reviewplatform.celery", "phonenumbers", "scipy.stats", "sklearn.svm"]


class Command(commands.Command):
    help = "Run the web server alone. `serve` starts its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_listener_arguments(parser)
        parser.add_argument("--processes", type=int, default=2, help="(default: %(default)s)")

    def handle(self, *args: Any, **options: Any) -> None:
        check_this_machine()
        listener = free_listener(options["host"], options["port"])
        remember_address(listener.url)
        preload(*SLOW_TO_IMPORT)
        WorkerProcess._spawn_method = "fork"  # Granian has no option for it, and each would import every view again.
        threading.Thread(target=self.announce, args=[listener, first_admin_link()], daemon=True).start()
        connections.close_all()
        # A request lets go of the GIL at each query, even while it has the matter's lock. Beside a dashboard it would
        # wait Python's usual 5 ms to get it back, twenty times over.
        sys.setswitchinterval(0.0005)
        log_uncaught()
        Granian(
            "reviewplatform.wsgi:application",
            address=str(listener.ip),
            port=listener.port,
            interface=Interfaces.WSGI,
            workers=options["processes"],
            blocking_threads=8,
            blocking_threads_idle_timeout=600,
            respawn_failed_workers=True,
            respawn_interval=0.5,
            workers_kill_timeout=2,
            log_level=LogLevels.error,
            # Granian's own handler would print the message of an exception in a streamed download.
            log_dictconfig={**settings.LOGGING, "loggers": {"_granian": {"propagate": True}}},
        ).serve(target_loader=partial(load_application, listener), wrap_loader=False)

    def announce(self, listener: Listener, link: str | None) -> None:
        listener.wait_for_answer()
        lines = [f"reviewplatform is running at {site_address()}"]
        if link:
            lines += ["Create the first admin with this one-time link:", f"  {site_address()}{link}"]
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
