from argparse import ArgumentParser
from typing import Any

from more_itertools import chunked

from apps.documents.models import Document
from apps.matters import commands
from apps.matters.matters import matter_named
from apps.matters.readings import record
from apps.search.searching import Searcher


class Command(commands.Command):
    help = "Print the id of each document that a query finds, in the order of loading."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter", metavar="MATTER")
        parser.add_argument("query", metavar="QUERY")
        parser.add_argument("--count", action="store_true", help="print only how many there are")
        parser.add_argument("--families", action="store_true", help="include the rest of each one's family")

    def handle(self, *, query: str, count: bool, families: bool, **options: Any) -> None:
        matter = matter_named(options["matter"])
        searcher = Searcher(matter, supervises=True)
        documents = searcher.search(query, families=families).documents
        record(matter, None, "search.run", query=query, count=len(documents), families=families, where="command line")
        for caveat in searcher.caveats():
            self.stderr.write(caveat)
        if count:
            self.stdout.write(str(len(documents)))
            return
        for some in chunked(documents, 900):
            rows = Document.objects.numbered(matter, some).order_by("pk")
            self.stdout.write("\n".join(rows.values_list("identifier", flat=True)))
