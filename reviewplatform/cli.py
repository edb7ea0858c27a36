import ast
import os
import sys
from importlib import import_module
from pathlib import Path

from reviewplatform.starting import preload, start_django


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewplatform.settings")
    # Nothing here gains from threaded BLAS, whose idle threads spin on cores that reviewers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ["PYTHONSAFEPATH"] = "1"  # No process that we start imports from the working folder.
    if sys.argv[1:2] == ["verify"] and any(each.partition("=")[0] == "--pack" for each in sys.argv):
        # Before the settings are read, which would make a data folder.
        import_module("apps.reports.core.pack.command").main(sys.argv[2:])
        return
    from django.core.exceptions import ImproperlyConfigured

    try:
        start_django()
        from django.core.management import execute_from_command_line, get_commands

        if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
            print(_overview())
        else:
            if app := get_commands().get(sys.argv[1]):
                preload(f"{app}.management.commands.{sys.argv[1]}")
            execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")


def _overview() -> str:
    """Django's own commands still run, but would bury ours in the list."""
    from django.core.management import get_commands

    lines = ["usage: reviewplatform COMMAND [--help]", ""]
    for name, app in sorted(get_commands().items()):
        if app.startswith("apps."):
            lines.append(f"  {name:<9} {_help_of(app, name)}")
    return "\n".join([*lines, "", "To try it: reviewplatform serve --demo"])


def _help_of(app: str, name: str) -> str:
    """From its source: importing every command would take a second."""
    source = Path(import_module(app).__path__[0], "management", "commands", f"{name}.py").read_bytes()
    assigned = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assign))
    return next(ast.literal_eval(node.value) for node in assigned if ast.unparse(node.targets[0]) == "help")
