import os
import sys
from importlib import import_module

from reviewplatform.starting import start_django
from reviewplatform.supervisor import die_with_supervisor


def main() -> None:
    die_with_supervisor()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewplatform.settings")
    # Nothing here gains from threaded BLAS, whose idle threads spin on cores that reviewers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from django.core.exceptions import ImproperlyConfigured

    try:
        start_django()
        from django.core.management import execute_from_command_line

        if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
            print(_overview())
        else:
            execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")


def _overview() -> str:
    """Django's own commands still run, but would bury ours in the list."""
    from django.core.management import get_commands

    lines = ["usage: reviewplatform COMMAND [--help]", ""]
    for name, app in sorted(get_commands().items()):
        if app.startswith("apps."):
            lines.append(f"  {name:<9} {import_module(f'{app}.management.commands.{name}').Command.help}")
    return "\n".join([*lines, "", "To try it: reviewplatform serve --demo"])
