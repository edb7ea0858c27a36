"""How well threads are found without reply headers, and how much reading they save.

python -m benchmarks.threads [--threads N] [--seed N]   invented threads, in each client's style
python -m benchmarks.threads --mail PATH                an mbox of real mail, against its own reply headers
python -m benchmarks.threads --matter MATTER            the share of an analysed matter that need not be read
"""

import argparse
import mailbox
import os
import random
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from apps.analytics.core.threads.keeping import keepers_of
from apps.analytics.core.threads.sketches import Mail, sketch
from apps.analytics.core.threads.weaving import weave
from benchmarks.conversations import STYLES, Message, conversations, invented_sentences


def mails_of(messages: Sequence[Message]) -> list[Mail]:
    return [Mail(n, each.text, each.subject, each.sender, each.to, "", each.date) for n, each in enumerate(messages)]


def pairwise(truth: Sequence[Hashable], found: Sequence[Hashable]) -> tuple[float, float]:
    """Precision and recall, over pairs of messages in one thread."""

    def pairs(labels: Iterable[Hashable]) -> int:
        return sum(size * (size - 1) // 2 for size in Counter(labels).values())

    both = pairs(zip(truth, found, strict=True))
    return both / max(pairs(found), 1), both / max(pairs(truth), 1)


def report(name: str, mails: list[Mail], truth: Sequence[Hashable]) -> None:
    began = time.process_time()
    woven = weave(sketch(mails), len(mails))
    each = (time.process_time() - began) / len(mails) * 1e6
    precision, recall = pairwise(truth, woven["thread"].tolist())
    saved = (keepers_of(woven, np.ones(len(mails), bool)) >= 0).mean()
    print(f"{name:20} {len(mails):7,} messages  precision {precision:.3f}  recall {recall:.3f}", end="")
    print(f"  suppressed {saved:.1%}  {each:.0f} µs of CPU each")


def invented(count: int, seed: int) -> None:
    sentences = invented_sentences(count * 20, seed)
    for name, styles in [*((style, [style]) for style in STYLES), ("mixed", list(STYLES))]:
        messages = conversations(count, sentences, seed, styles)
        report(name, mails_of(messages), [each.thread for each in messages])
    messages = random.Random(seed).sample(messages, len(messages) * 7 // 10)
    report("mixed, 30% missing", mails_of(messages), [each.thread for each in messages])


def real(path: str) -> None:
    from apps.ingest.core.readers.mail import read_message

    box, mails = mailbox.mbox(path, create=False), []
    for number, key in enumerate(box.keys()):
        mail = read_message(box.get_bytes(key)).content
        own_id, *cited = (mail.metadata.get(name, "") for name in ("Message-ID", "References", "In-Reply-To"))
        mails.append(
            Mail(number, mail.text, mail.subject, mail.sender, mail.to, "", mail.date, own_id, " ".join(cited))
        )
    headers = [Mail(each.number, str(each.number), id=each.id, references=each.references) for each in mails]
    truth = weave(sketch(headers), len(mails))["thread"].tolist()
    report(path, [each._replace(id="", references="") for each in mails], truth)


def saving(slug: str) -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewplatform.settings")
    django.setup()
    from apps.analytics.analyses import edition_of
    from apps.analytics.duplicates.finding import NAME, labels
    from apps.analytics.threads.reading import NOT_YET, threads_of
    from apps.documents.numbers import numbers_for_review
    from apps.matters.matters import matter_named

    matter = matter_named(slug)
    if not (threads := threads_of(matter)):
        raise SystemExit(NOT_YET)
    numbers = np.array(numbers_for_review(matter))
    kept = numbers[threads.keepers[numbers] < 0]
    print(f"{len(numbers):,} documents; {len(kept):,} inclusive ({1 - len(kept) / len(numbers):.1%} fewer)")
    print(dict(Counter(str(threads.reason(number)) for number in kept.tolist())))
    if edition := edition_of(matter, NAME):
        for name, column in (("textual duplicates", "first"), ("near-duplicates", "principal")):
            groups = labels(matter, edition, column)
            for which, some in (("documents", numbers), ("inclusive messages", kept)):
                left = len(np.unique(np.where(groups[some] < 0, some, groups[some])))
                print(f"{which}, one of each group of {name}: {left:,} ({1 - left / len(numbers):.1%} fewer)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--threads", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mail")
    parser.add_argument("--matter")
    asked = parser.parse_args()
    if asked.matter:
        saving(asked.matter)
    elif asked.mail:
        real(asked.mail)
    else:
        invented(asked.threads, asked.seed)
