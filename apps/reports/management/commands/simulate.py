from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from apps.matters import commands
from apps.matters.errors import Refusal
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress
from apps.reports.simulation import read_topics, simulate


class Command(commands.Command):
    help = "Review a matter with qrels as the reviewer, from the request alone, and write the reading order."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter", metavar="MATTER")
        parser.add_argument("--topics", type=Path, required=True, help='JSONL: a line has "id" and "request"')
        parser.add_argument("--qrels", type=Path, required=True, help="lines of TOPIC 0 DOCUMENT RELEVANCE")
        parser.add_argument("--run", type=Path, required=True, help="where to write the reading order, as a TREC run")
        parser.add_argument("--topic", action="append", metavar="ID", help="only this topic; may be repeated")
        parser.add_argument("--batch", type=int, default=10, help="documents read between rounds (default 10)")
        parser.add_argument("--seed", type=int, default=0, help="of the background sample and the draws (default 0)")
        parser.add_argument(
            "--until",
            default="0.95",
            help="the recall to stop at (default 0.95), or certified",
        )

    def handle(self, *, run: Path, batch: int, seed: int, until: str, **options: Any) -> None:
        if batch < 1:
            raise Refusal("--batch must be 1 or more.")
        if seed < 0:
            raise Refusal("--seed must be 0 or more.")
        recall = _recall(until)
        matter = matter_named(options["matter"])
        topics = read_topics(options["topics"], options["qrels"], options["topic"])
        if run.resolve() in (options["topics"].resolve(), options["qrels"].resolve()):
            raise Refusal(f"--run would overwrite {run}.")
        summary = []
        with terminal_progress() as progress:
            outcomes = simulate(matter, topics, batch=batch, seed=seed, until=recall, progress=progress)
            try:
                with run.open("w", encoding="utf-8") as file:
                    for outcome in outcomes:
                        file.writelines(outcome.run_lines())
                        absent = len(outcome.topic.relevant) - outcome.relevant
                        summary.append(
                            f"{outcome.topic.id}: read {len(outcome.read):,}"
                            f" to find {outcome.found:,} of {outcome.relevant:,} relevant"
                            + (f" ({absent:,} more in the qrels, not in the matter)" if absent else "")
                        )
            except OSError as error:
                raise Refusal(f"Cannot write {run}: {error.strerror}.") from error
        self.stdout.write("\n".join(summary))


def _recall(until: str) -> float | None:
    if until.lower() == "certified":
        return None
    with suppress(ValueError):
        if 0 < float(until) <= 1:
            return float(until)
    raise Refusal("--until is a recall above 0 and at most 1, such as 0.95, or the word certified.")
