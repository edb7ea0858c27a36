"""Runs `adduser` and `token` for a Site, one for each line of its input, which saves starting a process for each."""

import json
import os
import sys

from django.core.management import call_command
from django.db import connections

from reviewplatform.starting import start_django


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewplatform.settings"
    start_django()
    for line in sys.stdin:
        call_command(*json.loads(line))
        connections.close_all()
        sys.stdout.flush()


if __name__ == "__main__":
    main()
