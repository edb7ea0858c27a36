"""The audit page on a long log: python -m benchmarks.audit_log [--size N]

The log is made in SQL, and so its hashes are not a chain. 225 people are each given a document and code it, over 200
days. One entry in 50 is a view, a search or a download, and the people and events at its start never come again.
"""

import argparse
import os
import time
from datetime import date, timedelta
from statistics import median

from benchmarks.site import Site

PEOPLE, DAYS, DOCUMENTS, FIRST_DAY = 225, 200, 1000, date(2025, 1, 1)


def fill(matter: int, first: int, size: int) -> None:
    """Entries name a document each, and come back to it as seldom as they would among `size / 2` documents."""
    from django.db import connection

    seconds = f"(n * {DAYS * 86400.0 / size})"
    if connection.vendor == "postgresql":
        start, at = "", f"timestamptz '{FIRST_DAY}' + {seconds} * interval '1 second'"
        source = f"generate_series({first}, {size}) AS n"
    else:
        start = f"WITH RECURSIVE s (n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM s WHERE n < {size})"
        at, source = f"datetime('{FIRST_DAY}', '+' || {seconds} || ' seconds')", "s"
    place = "(n / 2)"
    number = f"(n / 2 % {DOCUMENTS})"
    event = (
        "CASE WHEN n < 2000 AND n % 100 = 1 THEN 'member.joined' WHEN n % 5000 = 3 THEN 'document.downloaded' "
        "WHEN n % 100 = 5 THEN 'search.run' WHEN n % 100 = 7 THEN 'document.viewed' "
        "WHEN n % 2 = 0 THEN 'documents.leased' ELSE 'decisions.made' END"
    )
    details = (
        f"""CASE WHEN n % 2 = 0 THEN '{{"numbers":[' || {number} || '],"review":1}}' ELSE '{{"document":"d' || """
        f"""{number} || '","ledger":[' || n || ',' || n || '],"digest":"{"0" * 64}","query":"gas","count":5}}' END"""
    )
    actor = f"CASE WHEN n < 2000 THEN 'early' ELSE 'person' || (n / 2 % {PEOPLE}) END"
    document = f"CASE WHEN n % 2 = 1 THEN 'd' || {place} END"
    with connection.cursor() as cursor:
        cursor.execute(
            f"{start} INSERT INTO matters_auditentry (matter_id, position, at, actor, event, details_json, hash, "
            f"document) SELECT {matter}, n, {at}, {actor}, {event}, {details}, '{'0' * 64}', {document} FROM {source}"
        )
        cursor.execute(
            f"{start} INSERT INTO matters_mention (matter_id, number, position) "
            f"SELECT {matter}, {place}, n FROM {source} WHERE n % 2 = 0"
        )
        cursor.execute(f"UPDATE matters_counters SET audit = {size}")


def page_times(size: int) -> None:
    import django

    django.setup()
    from django.db import connection
    from django.test import Client

    from apps.documents.adding import NewDocument, add_documents
    from apps.documents.core.content import Content
    from apps.matters.matters import create_matter
    from apps.matters.models import User
    from apps.matters.writes import writing
    from reviewplatform.starting import preload

    preload("reviewplatform.wsgi")

    matter = create_matter(name="Benchmark", slug="benchmark")
    User.objects.bulk_create(User(username=f"person{n}") for n in range(PEOPLE))
    with writing(matter, None) as write:
        add_documents(write, [NewDocument(Content("text", identifier=f"d{n}", text="gas")) for n in range(DOCUMENTS)])
    fill(matter.pk, write.counters.audit + 1, size)
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.create(username="root", is_superuser=True))
    day = FIRST_DAY + timedelta(days=DAYS // 2)
    cases = ["", f"before={size // 2}", "after=0", "kind=coded", "kind=people", "kind=produced", "person=person7"]
    cases += ["person=early", "person=early&kind=coded", "person=person7&kind=people", "document=d700"]
    cases += [f"since={day}&until={day}", f"person=person7&kind=viewed&since={day}&until={day}"]
    paths = [*(f"audit/?{case}" for case in cases), "documents/700/history/"]
    for planned in ("as loaded", "after ANALYZE")[: 1 + (connection.vendor == "postgresql")]:
        print(f"{connection.display_name}, {size:,} entries, {planned}: median and worst of 5, and CPU here, in ms")
        for path in ["audit/", *paths]:
            times, cpu = [], time.process_time()
            for _ in range(5):
                started = time.perf_counter()
                if client.get(f"/matters/benchmark/{path}").status_code != 200:
                    raise RuntimeError(f"{path} failed.")
                times.append(1000 * (time.perf_counter() - started))
            print(
                f"{median(times):6.0f} {max(times):6.0f} {200 * (time.process_time() - cpu):6.0f}  {path}", flush=True
            )
        if connection.vendor == "postgresql":
            connection.cursor().execute("ANALYZE")
    connection.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5_000_000)
    options = parser.parse_args()
    with Site() as site:
        site.run("migrate", "--skip-checks")
        os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="reviewplatform.settings")
        page_times(options.size)


if __name__ == "__main__":
    main()
