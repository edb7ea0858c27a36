from functools import lru_cache
from pathlib import Path
from uuid import UUID

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from apps.coding.fields import RESPONSIVE
from apps.coding.models import Field
from apps.documents.models import DocumentSet
from apps.matters.models import Matter, User
from apps.modeling.core.protocol_names import CAL

MODEL = "model"
TARGET, CONFIDENCE = 0.8, 0.95


class Review(models.Model):
    """A yes/no field, a request in words, and a model that learns the one from decisions on the other."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="reviews")
    name = models.CharField(max_length=200)
    field = models.ForeignKey(Field, on_delete=models.RESTRICT, related_name="reviews")
    batch = models.PositiveIntegerField(default=1, help_text="A round runs once this many decisions are waiting.")
    families = models.BooleanField(default=True, help_text="Its queues serve a family together.")
    hourly_rate = models.FloatField(null=True, help_text="What an hour of one reviewer's time costs, for forecasts.")
    currency = models.CharField(max_length=8, blank=True, help_text="Of that rate: a sign or a code.")
    seed = models.PositiveIntegerField()
    learner = models.CharField(max_length=32, default="svm", help_text="A key of core.learners.LEARNERS.")
    request_version = models.PositiveIntegerField(default=0, help_text="The version of the request in force.")
    created_at = models.DateTimeField(default=timezone.now)

    # A flag of its own, so that a review does not open to everyone when its last assignee leaves.
    assigned_only = models.BooleanField(default=False, help_text="Of the reviewers, only `assignees` may open it.")
    assignees = models.ManyToManyField(User, related_name="+")

    scope_version = models.PositiveIntegerField(default=0, help_text="0 while it has always been every document.")
    scope_set = models.ForeignKey(
        DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+", help_text="Of that version; null for all."
    )
    scope_trouble = models.TextField(blank=True, help_text="Why the latest load could not be matched against it.")
    order = models.CharField(max_length=32, default=MODEL, help_text="Or the kind of a ranking that search provides.")
    order_argument = models.TextField(blank=True)
    order_trouble = models.TextField(blank=True, help_text="Why that ranking could not be made again.")

    protocol = models.CharField(max_length=16, default=CAL, help_text="A key of core.protocol_names.NAMES.")
    protocol_options = models.JSONField(default=dict, help_text="Those of its settings that were chosen.")

    certify = models.BooleanField(default=True, help_text="Random draws are mixed into its queue, to bound recall.")
    target = models.FloatField(default=TARGET, help_text="The recall to certify.")
    confidence = models.FloatField(default=CONFIDENCE)
    complete_below = models.PositiveIntegerField(default=0, help_text="The numbers issued when it was called complete.")
    certificate_changes = models.PositiveIntegerField(default=0, help_text="Tells processes to plan their draws anew.")
    closed_at = models.DateTimeField(null=True, help_text="While it is closed, its own queues serve nothing.")

    # A round is owed while `calls` exceeds `calls_answered`. One round answers all the calls made before it began.
    calls = models.PositiveBigIntegerField(default=0)
    calls_answered = models.PositiveBigIntegerField(default=0)
    sent_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dashboard", args=[self.matter.slug, self.pk])

    @property
    def folder(self) -> Path:
        return self.matter.folder / "reviews" / str(self.pk)

    @property
    def file_name(self) -> str:
        """How the names of its downloads begin."""
        return f"{self.matter.slug}-{slugify(self.name)[:60] or 'review'}"

    @property
    def queue(self) -> str:
        """How the ledger names this review's queue."""
        return f"review:{self.pk}"

    @property
    def has_stages(self) -> bool:
        """Its protocol trains, freezes and cuts off, where CAL learns to the end."""
        return self.protocol != CAL

    @property
    def sought(self) -> str:
        """What a yes is called on screen."""
        return "responsive" if self.field.name == RESPONSIVE else "relevant"

    @property
    def request(self) -> "Request":
        return _request(self.matter.uuid, self.pk, self.request_version)

    @property
    def scope(self) -> "Scope | None":
        return self.scopes.get(version=self.scope_version) if self.scope_version else None


class Scope(models.Model):
    """One version of which documents a review is of. It has its own copy of the saved search it was taken from."""

    class Cause(models.TextChoices):
        CHOSEN = "chosen", "Chosen"
        LOADED = "loaded", "Documents were loaded or changed"

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="scopes", db_index=False)
    version = models.PositiveIntegerField()
    cause = models.CharField(max_length=16, choices=Cause)
    reason = models.TextField(blank=True)
    search = models.PositiveBigIntegerField(null=True, help_text="The saved search's id; null for every document.")
    name = models.CharField(max_length=200, blank=True)
    query = models.TextField(blank=True)
    reading = models.TextField(blank=True, help_text="The query as it was read.")
    families = models.BooleanField()
    definition = models.JSONField(help_text="The searches that it contains, and what its filters on coding found.")
    inclusive = models.BooleanField(default=False, help_text="It is limited to inclusive messages.")
    suppressed = models.PositiveIntegerField(default=0, help_text="Messages left out because others in it hold them.")
    documents = models.ForeignKey(DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+")
    collected = models.PositiveIntegerField(help_text="The matter's documents at the time.")
    size = models.PositiveIntegerField()
    added = models.PositiveIntegerField()
    removed = models.PositiveIntegerField()
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "version"], name="scope_version_once")]

    @property
    def culled(self) -> int:
        return self.collected - self.size


class Request(models.Model):
    """One version of what a review seeks."""

    class Change(models.TextChoices):
        WORDING = "wording", "Same meaning: every decision stands"
        WIDENING = "widening", "Wider: documents coded not relevant are in doubt"
        NARROWING = "narrowing", "Narrower: documents coded relevant are in doubt"
        BOTH = "both", "Wider in part and narrower in part: every decision is in doubt"

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="requests", db_index=False)
    version = models.PositiveIntegerField()
    text = models.TextField(help_text="The request for production. The model starts from its words.")
    guidance = models.TextField(blank=True, help_text="Criteria for reviewers. The model never sees them.")
    change = models.CharField(max_length=16, choices=Change, default=Change.WORDING)
    ledger_position = models.PositiveBigIntegerField(help_text="Decisions up to here were made before this version.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "version"], name="request_version_once")]


class Round(models.Model):
    """One training and rescoring, with all that is needed to repeat it."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="rounds", db_index=False)
    number = models.PositiveIntegerField(help_text="Round 0 starts from the request alone.")
    request_version = models.PositiveIntegerField()
    scope_version = models.PositiveIntegerField(default=0)
    ledger_position = models.PositiveBigIntegerField()
    trained_on = models.PositiveIntegerField()
    features_version = models.PositiveBigIntegerField()
    preparation_version = models.PositiveIntegerField(default=0, help_text="Of the text; 0 is the defaults.")
    documents = models.PositiveIntegerField(help_text="How many documents had features.")
    settings = models.JSONField()
    manifest = models.JSONField(null=True, help_text="Of the features, if the round before had others.")
    timings = models.JSONField(help_text="Milliseconds by step.")
    head = models.BinaryField(help_text="The best uncoded numbers, as little-endian uint32. Newest round only.")
    head_digest = models.CharField(max_length=64)
    finished_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "number"], name="round_number_once")]

    @property
    def scores_path(self) -> Path:
        return self.review.folder / f"{self.number}.scores.npy"

    @property
    def linear(self) -> bool:
        """Only then is there a file at `model_path`."""
        from apps.modeling.core.learners import DEFAULT, LEARNERS  # It imports numpy, which few commands need.

        return LEARNERS[self.settings.get("learner", DEFAULT)].linear

    @property
    def model_path(self) -> Path:
        return self.review.folder / f"{self.number}.model"


@lru_cache(maxsize=64)
def _request(matter: UUID, review: int, version: int) -> Request:
    """A version never changes, and every refill of a queue asks for it."""
    return Request.objects.get(review=review, version=version)
