"""Sites that start from a copy of a migrated database, since migrating takes longer than most tests."""

import atexit
from contextlib import ExitStack
from functools import cache

from benchmarks.site import Site


def migrated_site(**options):
    """It has its tables, and nothing in them. A test of the very first start wants a plain `Site`."""
    return Site(template=template_site(), **options)


@cache
def template_site():
    """Never served. The tests' own database is a copy of its database too."""
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    site = cleanup.enter_context(Site())
    site.run("migrate", "--skip-checks")
    return site
