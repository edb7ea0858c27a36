"""What is asked of a site: queries, passages, names and files, drawn from its own documents by a seed."""

import re
from collections.abc import Callable
from email.message import EmailMessage
from itertools import cycle, islice
from pathlib import Path

import typst

from benchmarks.judged import documents_of
from benchmarks.queries import Queries
from benchmarks.splice import Row, read_rows

ROWS, MESSAGES = 3000, 60
PAPER, BROKEN, FORMATTED = "minutes.pdf", "broken.pdf", "Formatted"


class Inputs:
    def __init__(self, spliced: Path) -> None:
        self.rows = list(islice(read_rows(documents_of(spliced)), ROWS))
        self.queries = Queries([row["text"] for row in self.rows])
        self.chance = self.queries.chance
        self.start("")

    def start(self, seed: str) -> None:
        self.chance.seed(seed)
        kinds: list[Callable[[], str]] = [self.boolean, self.proximity, self.filtered]
        self._kinds = cycle(kinds)

    def query(self) -> str:
        """Of each kind in turn."""
        return next(self._kinds)()

    def boolean(self) -> str:
        return self.queries.boolean().ours

    def proximity(self) -> str:
        return self.queries.proximity().ours

    def filtered(self) -> str:
        row = self._row(lambda row: bool(row.get("date")))
        filters = [f"date:>={row['date'][:7]}", f'from:"{self.address()}"', "Responsive:yes", "NOT Responsive:*"]
        filters += ["inclusive:yes", "personal:*", "cluster:1", f'concept:"{self.words()}"', "NOT Privilege:*"]
        return f"{self.chance.choice(filters)} AND {self.chance.choice(['NOT ', ''])}{self.queries.root()}"

    def terms(self, count: int) -> list[str]:
        return list(dict.fromkeys((self.proximity if turn % 2 else self.boolean)() for turn in range(count)))

    def words(self) -> str:
        return " ".join(self.queries.word() for _ in range(self.chance.randint(1, 3)))

    def passage(self) -> str:
        return " ".join(self.chance.choice(self.queries.texts)[:150])

    def address(self) -> str:
        """Drawn as senders occur, so the busiest come up most."""
        return self._row(lambda row: bool(re.fullmatch(r"[\w.]+@[\w.]+", row.get("from", ""))))["from"]

    def mailbox(self, folder: Path) -> Path:
        """Spliced documents are rows of a table. These have natives, families, pages, HTML and an exception."""
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(MESSAGES):
            message, text = EmailMessage(), self.passage()
            message["From"], message["To"] = self.address(), self.address()
            message["Subject"] = FORMATTED if number % 3 == 1 else self.words()
            message.set_content(text)
            if number % 3 == 1:
                message.add_alternative(f"<h1>{self.words()}</h1><p>{text}</p>", subtype="html")
            elif number % 3 == 2:
                paper = typst.compile("\n\n".join(self.passage() for _ in range(12)).encode())
                message.add_attachment(paper, "application", "pdf", filename=PAPER)
            elif number % 12 == 0:
                message.add_attachment(
                    b"%PDF-1.7\n" + self.chance.randbytes(999), "application", "pdf", filename=BROKEN
                )
            (folder / f"{number}.eml").write_bytes(message.as_bytes())
        return folder

    def _row(self, fits: Callable[[Row], bool]) -> Row:
        if not (rows := [row for row in self.chance.sample(self.rows, min(len(self.rows), 200)) if fits(row)]):
            raise SystemExit("The source must be mail: its rows need `from` and `date`.")
        return rows[0]
