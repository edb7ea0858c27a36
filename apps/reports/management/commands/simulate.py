import re
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from apps.matters import commands
from apps.matters.errors import Refusal
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress
from apps.modeling.core.learners import DEFAULT, LEARNERS
from apps.modeling.core.ranker import Settings
from apps.modeling.learning.choosing import check_learner, warning_for
from apps.modeling.preparation.trials import trial_features
from apps.protocols.core.protocol import CAL, NAMES, Mix, Protocol
from apps.protocols.core.simulator import ReviewerError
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
        parser.add_argument(
            "--prepare",
            action="append",
            metavar="NAME=VALUE",
            help="try an option of text preparation, such as weighting=bm25, and leave the matter as it is; repeatable",
        )
        learners = f"one of {', '.join(LEARNERS)} (default {DEFAULT})"
        parser.add_argument("--learner", type=str.lower, default=DEFAULT, help=learners)
        parser.add_argument("--model", type=Path, metavar="FILE", help="an exported model to start every topic from")
        add = parser.add_argument_group("protocol").add_argument
        add("--protocol", type=str.lower, default=CAL, help=f"one of {', '.join(NAMES)} (default {CAL})")
        add("--mix", metavar="R:U:D", help="parts of ranked, uncertain and diverse documents, for cal and sal")
        add("--by-hand", action="store_true", help="spl trains on the best matches to the request, not at random")
        add("--control-size", type=int, metavar="N", help="default: a tenth of the documents, at most 1,000")
        add("--round-size", type=int, metavar="N", help="default: a hundredth of the documents, from 20 to 500")
        add("--rounds", type=int, metavar="N", help="the most rounds of training (default 7 for spl, 30 for sal)")
        add("--target", type=float, metavar="RECALL", help="of the cut-off, on the control set (default 0.8)")
        add("--near-relevant", type=float, metavar="COSINE", help="classes a document with a relevant seed")
        add("--near-irrelevant", type=float, metavar="COSINE", help="and with an irrelevant one")
        add("--misses", type=float, default=0, metavar="SHARE", help="of the relevant, coded not relevant")
        add("--false-alarms", type=float, default=0, metavar="SHARE", help="of the others, coded relevant")

    def handle(self, *, run: Path, batch: int, seed: int, until: str, **options: Any) -> None:
        if batch < 1:
            raise Refusal("--batch must be 1 or more.")
        if seed < 0:
            raise Refusal("--seed must be 0 or more.")
        recall, protocol = _recall(until), _protocol(options)
        error = ReviewerError(options["misses"], options["false_alarms"])
        if not all(0 <= share <= 1 for share in error):
            raise Refusal("--misses and --false-alarms are shares from 0 to 1, such as 0.1.")
        settings = Settings(learner=check_learner(options["learner"]))
        matter = matter_named(options["matter"])
        topics = read_topics(options["topics"], options["qrels"], self.stderr.write)
        if run.resolve() in [options[name].resolve() for name in ("topics", "qrels", "model") if options[name]]:
            raise Refusal(f"--run would overwrite {run}.")
        summary, cautions = [], []
        with terminal_progress() as progress, trial_features(matter, options["prepare"], progress) as features:
            if warning := warning_for(matter, settings, features):
                self.stderr.write(warning)
            outcomes = simulate(
                matter,
                topics,
                only=options["topic"],
                warn=self.stderr.write,
                batch=batch,
                seed=seed,
                until=recall,
                progress=progress,
                protocol=protocol,
                settings=settings,
                error=error,
                features=features,
                model=options["model"],
            )
            try:
                with run.open("w", encoding="utf-8") as file:
                    for outcome in outcomes:
                        file.writelines(outcome.run_lines())
                        cautions += [f"{outcome.topic.id}: {outcome.caution}"] * bool(outcome.caution)
                        absent = len(outcome.topic.relevant) - outcome.relevant
                        summary.append(
                            f"{outcome.topic.id}: read {len(outcome.read):,}"
                            f" to find {outcome.found:,} of {outcome.relevant:,} relevant"
                            + (f" ({absent:,} more in the qrels, not in the matter)" if absent else "")
                            + (f"; {outcome.ending}" if outcome.ending else "")
                        )
            except OSError as failure:
                raise Refusal(f"Cannot write {run}: {failure.strerror}.") from failure
        self.stdout.write("\n".join(summary))
        for caution in cautions:
            self.stderr.write(caution)


def _protocol(options: dict[str, Any]) -> Protocol:
    names = ("by_hand", "control_size", "round_size", "rounds", "target", "near_relevant", "near_irrelevant")
    given = {name: options[name] for name in names if options[name] is not None}
    if options["mix"] and not re.fullmatch(r"\d{1,3}:\d{1,3}:\d{1,3}", options["mix"]):
        raise Refusal("--mix is parts of ranked, uncertain and diverse documents, such as 8:1:1.")
    try:
        return Protocol(options["protocol"], options["mix"] and Mix(*map(int, options["mix"].split(":"))), **given)
    except ValueError as error:
        raise Refusal(str(error)) from error


def _recall(until: str) -> float | None:
    if until.lower() == "certified":
        return None
    with suppress(ValueError):
        if 0 < float(until) <= 1:
            return float(until)
    raise Refusal("--until is a recall above 0 and at most 1, such as 0.95, or the word certified.")
