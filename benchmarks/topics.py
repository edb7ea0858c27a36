"""How good are the topics, and what do they cost? python -m benchmarks.topics MATTER [--judged FOLDER]

MATTER is loaded already. With FOLDER, its judged collection, each document's main topic is held against its judged
one, beside scikit-learn's LDA with its own defaults. Then each judged topic in turn plays a subject that a review has
passed over, to see how often the check notices.
"""

import argparse
import os
import time
from pathlib import Path

import django
import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.metrics import normalized_mutual_info_score

from apps.analytics.core import discovery
from apps.analytics.core import topics as lda
from benchmarks.judged import topics_of

FOUND, MISSES, TRIALS = (100, 300, 1000), 5, 1000


def noticed(topics: np.ndarray, subjects: np.ndarray, found: int) -> tuple[float, float]:
    """How often some miss has a lacking topic: if the misses are of a fourth subject, and if of the three found."""
    random, alarms = np.random.default_rng(0), np.zeros(2)
    for _ in range(TRIALS):
        hidden, *covered = random.choice(np.unique(subjects), 4, replace=False)
        ordinary = random.permutation(np.flatnonzero(np.isin(subjects, covered)))
        lacking = np.flatnonzero(discovery.holders(topics[ordinary[MISSES:][:found]], lda.MOST_TOPICS) == 0)
        misses = random.choice(np.flatnonzero(subjects == hidden), MISSES, replace=False), ordinary[:MISSES]
        alarms += [np.isin(topics[each], lacking).any() for each in misses]
    return alarms[0] / TRIALS, alarms[1] / TRIALS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matter")
    parser.add_argument("--judged", type=Path)
    parser.add_argument("--baseline", action="store_true", help="fit scikit-learn's defaults too, which takes minutes")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewplatform.settings")
    django.setup()
    from apps.documents.models import Document
    from apps.matters.matters import matter_named
    from apps.modeling.features import current_features

    matter = matter_named(options.matter)
    if not (features := current_features(matter)):
        raise SystemExit("The matter has no documents.")
    started, sample = time.process_time(), lda.sample_of(features)
    model = lda.fit_topics(features, sample, lda.usual_topics(features.count), lambda _: None)
    fitted = time.process_time()
    topics = np.concatenate(list(model.assigned(features, features.rows)))
    each = (time.process_time() - fitted) / len(topics)
    print(f"{model.chances.shape[1]} topics from {len(sample):,} documents in {fitted - started:.1f} s of CPU")
    print(f"{len(topics):,} documents assigned at {each * 1e6:.0f} µs each; {(topics >= 0).sum(1).mean():.2f} topics")
    if not options.judged:
        return
    subject = {name: place for place, topic in enumerate(topics_of(options.judged)) for name in topic.relevant}
    names = dict(Document.objects.of(matter).values_list("number", "identifier"))
    judged = np.array([number for number, name in sorted(names.items()) if name in subject])
    subjects = np.array([subject[names[number]] for number in judged])
    print(f"NMI with the judged topics: {normalized_mutual_info_score(subjects, topics[judged, 0]):.3f}")
    for found in FOUND:
        hit, false = noticed(topics[judged], subjects, found)
        print(f"{found:,} found, {MISSES} misses: flagged {hit:.0%} if of another subject, {false:.0%} if not")
    if options.baseline:
        started, plain = time.process_time(), LatentDirichletAllocation(lda.usual_topics(len(topics)), random_state=0)
        plain.fit(lda.counts_of(features, sample, model.columns).astype(float))
        fitted = time.process_time()
        main = plain.transform(lda.counts_of(features, features.rows[judged], model.columns).astype(float)).argmax(1)
        each, score = (time.process_time() - fitted) / len(judged), normalized_mutual_info_score(subjects, main)
        print(f"scikit-learn's defaults: fit {fitted - started:.1f} s, {each * 1e6:.0f} µs a document, NMI {score:.3f}")


if __name__ == "__main__":
    main()
