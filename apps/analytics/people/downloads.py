from collections.abc import Iterator
from functools import cache
from typing import Any

from django.http import HttpResponseBase

from apps.analytics.people.directory import Person, required_directory
from apps.analytics.people.traffic import Traffic
from apps.documents.spreadsheets import check_format, table_response
from apps.matters.access import Access
from apps.matters.errors import Refusal
from apps.matters.writes import writing

Rows = Iterator[list[Any]]


def download_tables(access: Access, query: str, address: str, table: str, format: str) -> HttpResponseBase:
    """Of everyone or, with an `address`, of that person. With no `table`, all of them."""
    check_format(format)
    traffic = Traffic(access, required_directory(access.matter), query)
    tables = _of_one(traffic, traffic.directory.meant(address)) if address else _of_all(traffic)
    if table and table not in tables:
        raise Refusal(f"There is no table named {table!r}. There are: {', '.join(tables)}.")
    with writing(access.matter, access.user) as write:
        write.audit("correspondents.downloaded", query=query, address=address, table=table, format=format)
    sheets = {name.capitalize(): rows for name, rows in tables.items() if name == table or not table}
    return table_response(f"{access.matter.slug}-{table or 'correspondents'}", sheets, format)


def _of_all(traffic: Traffic) -> dict[str, Rows]:
    person = cache(traffic.directory.person)

    def people() -> Rows:
        yield ["Name", "Address", "Sent", "Received", "Documents", "Query"]
        for each, sent, received, total in map(traffic.line, traffic.busiest().tolist()):
            yield [each.name, each.address, sent.documents, received.documents, *total]

    def pairs() -> Rows:
        yield ["Sender", "Sender's address", "Recipient", "Recipient's address", "Documents"]
        for sender, recipient, count in traffic.pairs():
            one, other = person(sender), person(recipient)
            yield [one.name, one.address, other.name, other.address, count]

    addresses = _addresses(traffic, map(person, traffic.busiest().tolist()))
    return {
        "people": people(),
        "addresses": addresses,
        "pairs": pairs(),
        "domains": traffic.overview.tables()["domains"],
    }


def _of_one(traffic: Traffic, person: Person) -> dict[str, Rows]:
    partners, timeline = traffic.partners(person), traffic.timeline(person)

    def lines() -> Rows:
        yield ["Name", "Address", "Sent to them", "Received from them", "Documents", "Query"]
        for each, sent, received, total in map(partners.line, partners.places.tolist()):
            yield [each.name, each.address, sent.documents, received.documents, *total]

    def months() -> Rows:
        yield [f"Month ({traffic.overview.time_zone})", "Sent", "Received"]
        yield from ([month, sent.documents, received.documents] for month, sent, received in timeline)

    return {"partners": lines(), "months": months(), "addresses": _addresses(traffic, iter([person]))}


def _addresses(traffic: Traffic, people: Iterator[Person]) -> Rows:
    yield ["Name", "Main address", "Address", "Written as", "Why it is joined"]
    for person in people:
        for each in traffic.directory.addresses_of(person):
            yield [person.name, person.address, each.address, "; ".join(each.names), each.reason]
