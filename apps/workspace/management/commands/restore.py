from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.matters import commands
from apps.matters.errors import Refusal
from apps.matters.progress import Progress, terminal_progress
from apps.workspace.keeping import operations, people
from apps.workspace.keeping.archiving import in_words
from apps.workspace.keeping.backups import restore_site
from apps.workspace.keeping.opening import check_archive, refusing_damage, refusing_nonsense

CHOICES = ("slug", "name", "same", "without_members")


class Command(commands.Command):
    help = "Add an archived matter to this site, or fill an empty site from a backup. It does all of that or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--slug", default="", help="a new short name for the matter")
        parser.add_argument("--name", default="", help="a new name for the matter")
        parser.add_argument(
            "--same",
            action="append",
            default=[],
            metavar="NAME[=ACCOUNT]",
            help="the archive's NAME is the person who has that account here; may be repeated",
        )
        parser.add_argument("--without-members", action="store_true", help="give nobody a role in the matter")
        parser.add_argument("--check", action="store_true", help="only check the file, and say who its people would be")

    def handle(self, *args: Any, **options: Any) -> None:
        path, choices = options["file"], {name: options[name] for name in CHOICES}
        if not path.is_file():
            raise Refusal(f"{path} is not a file.")
        with terminal_progress() as progress:
            lines = (_check if options["check"] else _restore)(path, choices, progress)
        self.stdout.write("\n".join(lines))


def _check(path: Path, choices: dict[str, Any], progress: Progress) -> list[str]:
    with operations.scratch_folder() as scratch, refusing_damage(path), refusing_nonsense():
        manifest = check_archive(path, scratch, progress)
        whole = f"{path.name} is whole. It was made at {manifest['made_at']}, and holds"
        if manifest["holds"] == "site":
            return [f"{whole} a site. Matters: {', '.join(manifest['matters']) or 'none'}."]
        matter, matches = manifest["matter"], people.read_matches(choices["same"])
        placed = people.place_people(manifest["people"], matches, choices["slug"] or matter["slug"])
        heading = f"{whole} {matter['slug']}: {in_words(matter)}."
        return [heading, *(f"Once restored, {people.sentence(each)}" for each in people.described(placed))]


def _restore(path: Path, choices: dict[str, Any], progress: Progress) -> list[str]:
    operations.clear_abandoned_restores()
    with operations.opening(path, progress) as opened:
        if opened.manifest["holds"] == "site":
            if any(choices.values()):
                raise Refusal(f"{path.name} is a backup of a whole site, which is restored as it is, with no options.")
            return [f"The site is restored. Matters: {', '.join(m.slug for m in restore_site(opened)) or 'none'}."]
        operation = operations.start_restore(path, **choices, actor=None, here=True)
        operations.run_operation(operation, progress, opened=opened)
    if operation.error:
        raise Refusal(operation.error)
    result = operation.result
    lines = [f"{result['slug']} is restored: {in_words(result)}.", *map(people.sentence, result["people"])]
    if any(each["how"] in (people.NEW, people.APART) for each in result["people"]):
        lines.append("`adduser NAME` prints a link with which a new account's owner sets a password.")
    if result["unfinished_jobs"]:
        lines.append(f"Jobs that had not finished, and can be retried from their pages: {result['unfinished_jobs']}.")
    return lines
