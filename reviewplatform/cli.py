import os
import sys

from reviewplatform.supervisor import die_with_supervisor


def main() -> None:
    die_with_supervisor()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewplatform.settings")
    # Nothing here gains from threaded BLAS, whose idle threads spin on cores that reviewers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    try:
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
