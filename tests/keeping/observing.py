"""What must be the same of a matter wherever it is. As a program, it is a stay on another site."""

import io
import json
import sys


def observed(matter, reviewer=None):
    """Changes nothing."""
    from django.db import transaction
    from rest_framework.test import APIClient

    from apps.documents.exporting import export_documents
    from apps.matters.accounts import issue_token
    from apps.matters.progress import silent
    from apps.workspace.verifying import matter_faults

    seen = {"faults": list(matter_faults(matter, silent)), "fields": [[f.pk, f.name] for f in matter.fields.all()]}
    with transaction.atomic():
        for format in ("jsonl", "csv"):
            export_documents(matter, out := io.StringIO(), format=format)
            seen[format] = out.getvalue()
        if reviewer:
            token = issue_token(matter.memberships.get(user__username=reviewer).user)
            api = APIClient(headers={"Authorization": f"Token {token}"}, SERVER_NAME="localhost")
            at, first = f"/api/v1/matters/{matter.slug}/", matter.reviews.first()
            seen["next"] = [
                d["id"] for d in api.post(f"{at}reviews/{first.pk}/next/", {"count": 8}).json()["documents"]
            ]
            token = issue_token(matter.memberships.filter(role="supervisor").first().user)
            api = APIClient(headers={"Authorization": f"Token {token}"}, SERVER_NAME="localhost")
            for search in matter.saved_searches.all():
                found = api.get(f"{at}search/", {"q": f'saved:"{search.name}"'}).json()
                seen[f"saved {search.name}"] = [each["id"] for each in found["results"]]
        transaction.set_rollback(True)
    return seen


def unknown_files(data):
    """Kinds of stored file that are neither carried nor declared left out."""
    from apps.workspace.keeping import contents

    inner = {*contents.CARRIED, *contents.BACKED_UP, *contents.DERIVED, *contents.TEMPORARY}
    unknown = {path.name for path in data.glob("matters/*/*")} - inner
    unknown |= {path.name.removesuffix("-wal").removesuffix("-shm") for path in data.iterdir()}
    return {name for name in unknown - {*contents.SITE_CARRIED, *contents.SITE_LEFT} if not name.endswith(".lock")}


def stay(arriving, leaving):
    """The site has a matter and people of its own, whose keys and names are in the way."""
    import django

    django.setup()
    from django.core.management import call_command
    from django.db import connection

    from apps.matters.matters import matter_named

    said = io.StringIO()
    call_command("adduser", "zoe", "--site-admin", stdout=said)
    matter_named("acme", create=True)
    for name in ("trusted", "reviewer"):
        call_command("adduser", name, "--matter", "acme", stdout=said)
    call_command("restore", arriving, "--slug", "moved", "--same", "trusted", stdout=said)
    seen = observed(matter_named("moved"), "trusted")
    call_command("archive", "moved", leaving, stdout=said)
    print(json.dumps({"seen": seen, "said": said.getvalue(), "vendor": connection.vendor}))


if __name__ == "__main__":
    stay(*sys.argv[1:])
