"""Runs one command after another for the fault suite, which would otherwise spend its time starting Python."""

import json
import os
import sys
from io import StringIO

from django.core.management import CommandError, call_command
from django.db import connections

from reviewplatform.starting import start_django

os.environ["DJANGO_SETTINGS_MODULE"] = "reviewplatform.settings"
start_django()
for line in sys.stdin:
    printed = StringIO()
    try:
        call_command(*json.loads(line), stdout=printed, stderr=StringIO())
    except CommandError as error:
        printed.write(str(error))
    connections.close_all()
    print(json.dumps(printed.getvalue().strip()), flush=True)
