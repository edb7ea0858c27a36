from argparse import ArgumentParser
from typing import Any

from apps.matters import commands
from apps.matters.errors import Refusal
from apps.matters.jobs import run_job
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress
from apps.reports.model.inquiries import Kind, inquire


class Command(commands.Command):
    help = "Run past rounds of a review again from the ledger, and check each against the digest of its head."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter", metavar="MATTER")
        parser.add_argument("review", metavar="REVIEW", help="its id or its name")
        parser.add_argument("rounds", metavar="ROUND", type=int, nargs="*", help="by default, the newest")
        parser.add_argument("--all", action="store_true", help="every round")

    def handle(self, *, rounds: list[int], **options: Any) -> None:
        reviews, named = list(matter_named(options["matter"]).reviews.all()), options["review"]
        found = [each for each in reviews if str(each.pk) == named] or [each for each in reviews if each.name == named]
        if len(found) != 1:
            listed = ", ".join(f"{each.pk} ({each.name})" for each in reviews) or "none"
            raise Refusal(f"{named!r} does not name one review. This matter has: {listed}.")
        every = list(found[0].rounds.order_by("number").values_list("number", flat=True))
        if not (rounds := every if options["all"] else rounds or every[-1:]):
            raise Refusal(f"{found[0]} has no rounds yet.")

        unlike = 0
        for number in rounds:
            inquiry = inquire(found[0], Kind.REPLAY, number, actor=None, send=False)
            with terminal_progress() as progress:
                job = run_job(inquiry.job, progress)
            inquiry.refresh_from_db()
            if inquiry.answer:
                verdict = inquiry.answer["replays"][0]
                outcome = ["same" if verdict["same"] else "different", verdict["digest"], *verdict["reasons"]]
            else:
                outcome = ["failed", job.error]
            unlike += outcome[0] != "same"
            self.stdout.write("\t".join([str(number), *outcome]))
        if unlike:
            raise Refusal(f"{unlike:,} of {len(rounds):,} did not give the recorded head.")
