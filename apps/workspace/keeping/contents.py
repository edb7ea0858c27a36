"""What an archive and a backup hold. A new table is carried unless it is named here; a new kind of file must be."""

from collections import deque
from collections.abc import Iterable
from graphlib import TopologicalSorter
from typing import Any

from django.apps import apps
from django.db.models import Model, QuerySet

from apps.documents.models import Document, document_key
from apps.matters.models import Matter, User

Table = type[Model]

# In neither an archive nor a backup.
PASSING = {
    "sessions.Session": "people sign in again",
    "matters.Heartbeat": "of running workers",
    "matters.CacheEntry": "a cache",
    "contenttypes.ContentType": "`migrate` makes them",
    "auth.Permission": "`migrate` makes them",
    "auth.Group": "unused",
    "auth.Group_permissions": "unused",
    "matters.User_groups": "unused",
    "matters.User_user_permissions": "unused",
}
# In a backup only.
OF_THE_SITE = {
    "matters.User": "an archive names its people, and holds nothing to sign in with",
    "matters.ApiToken": "a credential",
    "matters.Invitation": "a credential",
    "matters.SiteEvent": "about accounts",
    "matters.Strikes": "about accounts",
    "account.EmailAddress": "a credential",
    "account.EmailConfirmation": "a credential",
    "mfa.Authenticator": "a credential",
    "socialaccount.SocialApp": "a credential",
    "socialaccount.SocialAccount": "a credential",
    "socialaccount.SocialToken": "a credential",
    "workspace.Operation": "the site's record of archives, restores and deletions",
    "ingest.Upload": "not loaded yet",
    "ingest.UploadFile": "not loaded yet",
    "ingest.Preview": "not loaded yet",
}

# The names in a matter's folder. Sealed documents are rows, with their natives among the others.
NATIVES, HEAD, ANALYTICS = "natives", "audit-head", "analytics"
FOLDERS = ("imports", "images", "productions", "packs")
# Analyses are derived too, but saved searches name their clusters and topics, whose numbers a fresh start changes.
CARRIED = (NATIVES, HEAD, ANALYTICS, *FOLDERS)
BACKED_UP = ("uploads",)
DERIVED = ("features", "index", "reviews", "orders", "suggestions", "redaction", "sieves", "privilege-hits.json")
TEMPORARY = ("exports", "jobs", "passwords", "scratch")

# The names in the data folder.
SECRET_KEY, WAITING, ARCHIVES = "secret-key", "audit-waiting", "archives"
SITE_CARRIED = ("matters", SECRET_KEY, WAITING)
SITE_LEFT = ("database.sqlite3", "broker.sqlite3", "address", "seats", "analyses-due", "operations", ARCHIVES)

# Columns that become part of a path.
FILE_NAMES = {
    "documents.Native": ("pack",),
    "productions.Volume": ("name",),
    "productions.Overlay": ("name",),
    "productions.Markup": ("source",),
}


def site_tables(registry: Any = apps) -> list[Table]:
    return in_order(each for each in registry.get_models(include_auto_created=True) if label_of(each) not in PASSING)


def matter_tables(registry: Any = apps) -> list[Table]:
    return [each for each in site_tables(registry) if label_of(each) not in OF_THE_SITE]


def label_of(table: Table) -> str:
    return table._meta.label


def references(table: Table) -> list[Any]:
    return [field for field in table._meta.concrete_fields if field.is_relation]


def in_order(tables: Iterable[Table]) -> list[Table]:
    """Each comes after those that it refers to."""
    # By label, as a migration's state may hold several classes for one model.
    chosen = {label_of(each): each for each in sorted(tables, key=label_of)}
    needs = {label: sorted({label_of(f.related_model) for f in references(t)} - {label}) for label, t in chosen.items()}
    return [chosen[label] for label in TopologicalSorter(needs).static_order() if label in chosen]


def path_to_matter(table: Table) -> list[str] | None:
    """The shortest chain of required foreign keys from its rows to their matter, or to their document."""
    queue: deque[tuple[Table, list[str]]] = deque([(table, [])])
    while queue:
        here, path = queue.popleft()
        if here in (Matter, Document):
            return path
        onward = [field for field in references(here) if not field.null and field.related_model not in (here, User)]
        onward.sort(key=lambda field: field.related_model is not Matter)
        queue += [(field.related_model, [*path, field.name]) for field in onward]
    return None


def rows_of(table: Table, matter_id: int) -> QuerySet[Any]:
    if (path := path_to_matter(table)) is None:
        raise TypeError(f"{label_of(table)} leads to no matter, and is not declared left out of archives.")
    end: Any = table
    for name in path:
        end = end._meta.get_field(name).related_model
    key, rows = "__".join([*path, "pk"]), table._base_manager.order_by()
    if end is Matter:
        return rows.filter(**{key: matter_id})
    return rows.filter(**{f"{key}__gte": document_key(matter_id, 0), f"{key}__lt": document_key(matter_id + 1, 0)})
