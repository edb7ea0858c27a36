"""What the check before producing finds in real mail, and how long it takes.

python -m benchmarks.check MATTER [--withheld 200] [--seed 1] [--show]   withholds a random sample of an analysed matter
python -m benchmarks.check MATTER --scale 100000                         in a new matter made of its texts, repeated
"""

import argparse
import os
import random
import resource
import time
from collections.abc import Iterator
from itertools import cycle, islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from apps.matters.models import Matter


def on_real_mail(matter: "Matter", count: int, seed: int, show: bool) -> None:
    from pyroaring import BitMap

    from apps.documents.models import Document
    from apps.productions.checks.carriers import find_carriers
    from apps.productions.checks.relations import Relations
    from apps.productions.core.phrases import in_words
    from apps.productions.core.secrets import Secrets, Writing, parts_of

    texts, chance = dict(Document.objects.of(matter).values_list("number", "text__content")), random.Random(seed)
    withheld = BitMap(chance.sample(sorted(texts), count))
    found = find_carriers(matter, withheld, BitMap(texts))
    print(f"{count} of {len(texts):,} withheld:", {name: len(causes) for name, causes in vars(found).items()})

    flagged, words = {*found.duplicates, *found.passages, *found.quotations}, {n: in_words(texts[n]) for n in texts}
    runs = {run for number in withheld for run in _runs(words[number])}
    naive = {number for number in texts if number not in withheld and not runs.isdisjoint(_runs(words[number]))}
    print(f"any 12 words in a row would flag {len(naive):,}; the check flags {len(flagged):,}")
    originals = Relations(matter).quoted_by(withheld) - withheld
    print(f"earlier messages that they quote: {len(originals)}, of which flagged {len(flagged & set(originals))}")
    for number in flagged & set(originals) if show else ():
        print("original", number, [(name, list(each[number])) for name, each in vars(found).items() if number in each])

    secrets, pasted = Secrets(), dict[str, list[str]](body=[], sentence=[])
    for number in withheld:
        parts = list(parts_of(Writing(number, texts[number], is_mail=True)))
        for part, sentences in parts:
            secrets.add(number, None, part, sentences)
        if long := [sentence for sentence in parts[0][1] if len(sentence.split()) >= 12]:
            pasted["body"].append(" ".join(parts[0][1]))
            pasted["sentence"].append(chance.choice(long))
    for what, extracts in pasted.items():
        caught = sum(secrets.are_in(Writing(0, f"Unrelated opening. {each} Unrelated ending.")) for each in extracts)
        print(f"a {what} pasted into other mail is found {caught} times of {len(extracts)}")

    for name, causes in vars(found).items() if show else ():
        by_source = {sources.min(): number for number, sources in causes.items()}
        for source, number in by_source.items():
            theirs = set(_runs(words[number], 3))
            shared = [run[0].decode() for run in _runs(words[source], 3) if run in theirs]
            times = sum(source in sources for sources in causes.values())
            print(f"{name} {source}>{number} x{times} [{len(shared)}] {' '.join(shared)[:170]}")


def at_scale(matter: "Matter", count: int) -> None:
    from pyroaring import BitMap

    from apps.coding import ledger
    from apps.coding.models import Decision
    from apps.documents.adding import NewDocument, add_documents
    from apps.documents.core.content import Content
    from apps.documents.models import Document
    from apps.matters.matters import create_matter
    from apps.matters.writes import writing
    from apps.productions.checks.checking import check
    from apps.productions.checks.planning import plan

    large, total = create_matter(name="Check", slug=f"check-{time.time_ns()}"), count + count // 10
    rows = cycle(Document.objects.of(matter).values_list("subject", "date", "text__content"))
    privilege, size = large.fields.get(name="Privilege"), 0
    for start in range(0, total, 1000):
        contents = [Content("email", subject=s, date=d, text=t) for s, d, t in islice(rows, min(1000, total - start))]
        size += sum(len(content.text) for content in contents)
        claim = {"field": privilege, "value": "Withhold", "level": 1, "how": "read", "purpose": "review"}
        with writing(large, None) as write:
            add_documents(write, [NewDocument(content) for content in contents])
            numbers = random.Random(start).sample(range(start, start + len(contents)), len(contents) // 11)
            ledger.append(write, [Decision(number=n, key=str(n), **claim) for n in numbers], "decisions.made")
    began = time.process_time()
    outgoing = plan(large, BitMap(range(total)))
    planned = time.process_time()
    findings = check(large, outgoing)
    print(
        f"{len(outgoing.disclosed):,} going out, {total - len(outgoing.disclosed):,} withheld, {size >> 20} MiB of text"
    )
    print(f"CPU: plan {planned - began:.1f} s, check {time.process_time() - planned:.1f} s", end="; ")
    print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MiB")
    print({finding.rule: len(finding.documents) for finding in findings})


def _runs(text: bytes, length: int = 12) -> Iterator[tuple[bytes, ...]]:
    words = text.split()
    return zip(*(words[start:] for start in range(length)), strict=False)


def main() -> None:
    import django

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("matter")
    parser.add_argument("--withheld", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print what each source shares with one of its carriers")
    parser.add_argument("--scale", type=int)
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewplatform.settings")
    django.setup()
    from apps.matters.matters import matter_named

    if options.scale:
        at_scale(matter_named(options.matter), options.scale)
    else:
        on_real_mail(matter_named(options.matter), options.withheld, options.seed, options.show)


if __name__ == "__main__":
    main()
