"""What every command shares."""

import os
import pwd
import re
import socket
import sys
from pkgutil import iter_modules
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.matters.readings import record


class Command(BaseCommand):
    """Works on an empty data folder, and turns a refusal into one line and exit status 1."""

    is_recorded = True  # In the audit log of the matter that it names.
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            prepare_database()
            if self.is_recorded and isinstance(slug := options.get("matter"), str):
                _record_run(type(self).__module__.rpartition(".")[2], slug)
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from refusal
        except OperationalError as error:
            raise CommandError(f"The database failed: {str(error).splitlines()[0]}") from error
        except KeyboardInterrupt:
            raise CommandError("Stopped.", returncode=130) from None
        except BrokenPipeError:
            # The reader (`| head`) has had enough. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)


def prepare_database() -> None:
    if connection.in_atomic_block:
        return
    with FileLock(settings.DATA_FOLDER / "migrate.lock"):
        if connection.vendor == "sqlite":
            # Set here and not on each connection: the mode is kept in the file, and two processes cannot both set it.
            connection.cursor().execute("PRAGMA journal_mode=WAL")
        applied, known = set(MigrationRecorder(connection).applied_migrations()), known_migrations()
        _refuse_newer_database(applied - known)
        if not applied and not connection.introspection.table_names():
            _create_tables(known)
        elif known - applied:
            call_command("migrate", verbosity=0, skip_checks=True)


def known_migrations() -> set[tuple[str, str]]:
    """By their files' names. Django's loader would import them all, at every start."""
    folders = {app.label: f"{app.path}/migrations" for app in apps.get_app_configs()}
    return {(label, module.name) for label, folder in folders.items() for module in iter_modules([folder])}


def _create_tables(migrations: set[tuple[str, str]]) -> None:
    """From the models, which is several times quicker than going through their history. A test compares the two."""
    done = MigrationRecorder.Migration
    with connection.schema_editor() as editor:
        editor.create_model(done)
        for model in apps.get_models():
            editor.create_model(model)
        done.objects.bulk_create(done(app=app, name=name) for app, name in sorted(migrations))
    emit_post_migrate_signal(0, False, connection.alias, plan=migrations)


def _refuse_newer_database(unknown: set[tuple[str, str]]) -> None:
    """This version would pass over the tables and columns that it does not know, in its backups too."""
    ours = {app.label for app in apps.get_app_configs() if app.name.startswith("apps.")}
    if newer := sorted(f"{app}.{name}" for app, name in unknown if app in ours):
        raise Refusal(
            f"A newer reviewplatform has migrated this database ({newer[0]}). "
            "Install that version, or restore a backup of this one into a new database."
        )


def _record_run(command: str, slug: str) -> None:
    """Nobody signs in to run a command, so the entry names the account and the machine."""
    if re.fullmatch(r"[\w-]+", slug, re.ASCII) and (matter := Matter.objects.filter(slug=slug).first()):
        try:
            account = pwd.getpwuid(os.getuid()).pw_name
        except KeyError:  # A container may run under an id that has no name.
            account = str(os.getuid())
        record(matter, None, "command.run", command=command, account=account, machine=socket.gethostname())
