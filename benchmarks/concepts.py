"""How good the searches by likeness are, beside BM25 and plain cosine: python -m benchmarks.concepts FOLDER…

Each FOLDER is a judged collection. A topic is asked for by the subject of its request, and by relevant documents,
each of which is then left out of its own results. BM25 and cosine have the same stems and stop words.
"""

import argparse
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import django
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from apps.modeling.core.preparation import DEFAULT
from apps.modeling.core.stopwords import MAIL_WORDS, STOP_WORDS
from apps.modeling.core.text.tokeniser import Tokeniser
from benchmarks.judged import documents_of, topics_of
from benchmarks.site import Site

EXAMPLES, FIRST = 5, 20
K1, B = 1.2, 0.75
TOKENISER = Tokeniser(DEFAULT)
STOPPED = set(TOKENISER.terms(" ".join(STOP_WORDS | MAIL_WORDS)))


def measures(scores: np.ndarray, relevant: np.ndarray, left_out: int | None) -> tuple[float, float]:
    """Average precision, and precision among the first. Ties fall at random."""
    order = np.lexsort((np.random.default_rng(0).random(len(scores)), -scores))
    found = relevant[order[order != left_out]]
    return float((found.cumsum()[found] / (np.flatnonzero(found) + 1)).mean()), float(found[:FIRST].mean())


def rows_for(folder: Path, slug: str) -> Iterator[str]:
    from apps.analytics.concepts.asking import likeness_to_document, likeness_to_text
    from apps.documents.models import Document
    from apps.matters.models import Matter
    from apps.search.searching import Searcher

    searcher = Searcher(Matter.objects.get(slug=slug), supervises=True)
    rows = Document.objects.of(searcher.matter).order_by("pk").values_list("identifier", "subject", "text__content")
    ids, texts = [row[0] for row in rows], [f"{subject} {text}" for _, subject, text in rows]
    counter = CountVectorizer(analyzer=lambda text: [term for term in TOKENISER.terms(text) if term not in STOPPED])
    counts = counter.fit_transform(texts)
    weigher = TfidfTransformer(sublinear_tf=True).fit(counts)
    unit, bm25, lengths = weigher.transform(counts), counts.astype(float), np.asarray(counts.sum(axis=1))[:, 0]
    holders = np.bincount(counts.indices)
    bm25.data /= bm25.data + K1 * (1 - B + B * lengths / lengths.mean()).repeat(np.diff(counts.indptr))
    bm25.data *= np.log1p((len(ids) - holders + 0.5) / (holders + 0.5))[counts.indices]

    results, random = defaultdict(list), np.random.default_rng(0)
    for topic in topics_of(folder):
        relevant = np.array([name in topic.relevant for name in ids])
        subject = re.sub(r"^All \w+ (concerning )?", "", topic.request)
        examples = random.permutation(np.flatnonzero(relevant & (lengths > 5)))[:EXAMPLES].tolist()
        for number in (None, *examples):
            asked = counter.transform([subject]) if number is None else counts[number]
            ours = (
                likeness_to_text(searcher, subject) if number is None else likeness_to_document(searcher, ids[number])
            )
            methods = (ours.scores, bm25 @ asked.toarray()[0], unit @ weigher.transform(asked).toarray()[0])
            results["request" if number is None else "document"].append(
                [measures(s, relevant, number) for s in methods]
            )
    for kind, figures in results.items():
        cells = " | ".join(f"{average:.2f} / {first:.2f}" for average, first in np.mean(figures, axis=0))
        yield f"| {folder.name} | {len(figures)} {kind}s | {cells} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    folders = parser.parse_args().folders
    with Site() as site:
        for place, folder in enumerate(folders):
            site.run("load", f"judged-{place}", documents_of(folder))
            site.run("analyze", f"judged-{place}", "--only", "concepts")
        os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="reviewplatform.settings")
        django.setup()
        print(f"Mean average precision / precision at {FIRST}\n| collection | asked by | likeness | BM25 | cosine |")
        for place, folder in enumerate(folders):
            print(*rows_for(folder, f"judged-{place}"), sep="\n")


if __name__ == "__main__":
    main()
