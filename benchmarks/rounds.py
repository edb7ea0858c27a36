"""A whole round, from reading the ledger to serving the new head, beside a bare one in plain scikit-learn."""

import os
import time
from collections.abc import Container

import django
import numpy as np
from threadpoolctl import threadpool_limits

from apps.modeling.core.shortlist import SecondLook, Shortlist
from benchmarks.ranking import baseline_matrix, baseline_round
from benchmarks.site import Site

ROUNDS = 41


def round_times(site: Site, matter: str, username: str, relevant: Container[str]) -> dict[str, list[float]]:
    """In milliseconds, the two in turn. This process stands in for the worker, so the site must be stopped."""
    os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="reviewplatform.settings")
    django.setup()
    from django.db import connection

    from apps.matters.models import User
    from apps.modeling.encoding.choice import site_encoder
    from apps.modeling.encoding.making import encode
    from apps.modeling.features import current_features
    from apps.modeling.judgments import judgments_of
    from apps.modeling.models import Review
    from apps.modeling.rounds import run_round
    from apps.queues.models import Queue
    from apps.queues.reviewing import decide
    from apps.queues.serving import serve

    review, user = Review.objects.get(matter__slug=matter), User.objects.get(username=username)
    features = current_features(review.matter)
    assert features is not None
    run_round(review)
    if encoder := site_encoder():  # As it stands once job workers have caught up.
        head, found = np.frombuffer(review.rounds.latest("number").head, "<u4"), judgments_of(review).training
        request, found = review.request.text, found["number"][found["relevant"]]
        wanted = Shortlist.of(features, request, head, found, review.seed, SecondLook()).to_encode
        sum(encode(review.matter, encoder, request, wanted.tolist(), os.cpu_count() or 1))
    matrix = baseline_matrix(features)
    threadpool_limits(1, "blas")  # As in a worker.
    ours, bare = [], []
    for turn in range(ROUNDS + 1):
        start = time.perf_counter()
        run_round(review)
        document = serve(review, user, count=1, queue=Queue.RANKED).documents[0].document
        ours.append((time.perf_counter() - start) * 1000)
        decide(review, document, user, relevant=document.identifier in relevant, key=f"round-{turn}")
        training = judgments_of(review).training
        bare.append(baseline_round(matrix, training["number"], training["relevant"]) * 1000)
    connection.close()
    return {"whole round": ours[1:], "baseline round": bare[1:]}  # The first of each loads the learner.
