import json
import uuid
from pathlib import Path
from typing import Any, ClassVar

from django.conf import settings
from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac


class People(UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)


class User(AbstractUser):
    """A person. `is_superuser` marks a site admin, who creates matters and administers them all."""

    first_name = last_name = None  # type: ignore[assignment]
    name = models.CharField("full name", max_length=150, blank=True)
    uuid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False, help_text="Who this is, on any site.")
    session_epoch = models.PositiveIntegerField(default=0, help_text="Raised to end all their sessions.")

    objects: ClassVar[People] = People()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="username_once", violation_error_message="That user name is taken."
            ),
            models.UniqueConstraint(
                Lower("email"),
                condition=~models.Q(email=""),
                name="email_once",
                violation_error_message="Another account has that e-mail address.",
            ),
        ]

    def __str__(self) -> str:
        return self.name or self.username

    def get_session_auth_hash(self) -> str:
        return salted_hmac("session", f"{self.session_epoch} {self.password}", algorithm="sha256").hexdigest()


class PresentMatters(models.Manager["Matter"]):
    def get_queryset(self) -> "models.QuerySet[Matter]":
        return super().get_queryset().filter(away=False)


class Matter(models.Model):
    """One case: its documents, people and work. The unit of access."""

    slug = models.SlugField(max_length=64, unique=True)
    name = models.CharField(max_length=200)
    # `uuid` names this copy's files and caches, and a restore makes a new one. Stored hashes take `identity`.
    identity = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    uuid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    away = models.BooleanField(default=False, help_text="It is being restored or deleted, and nobody sees it.")
    time_zone = models.CharField(max_length=64, default="UTC")
    synthetic = models.BooleanField(default=False, help_text="Its documents are invented.")
    coded_blind = models.BooleanField(default=False, help_text="It has had a blind queue. Until then, none is sought.")
    reviewers_see_all = models.BooleanField(default=False, help_text="No reviewer is confined to their queues.")
    reviewers_download = models.BooleanField(default=False, help_text="Every reviewer may download and export.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = PresentMatters()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("matter", args=[self.slug])

    @property
    def staff(self) -> "models.QuerySet[Membership]":
        """The memberships of our own side: never those of guests."""
        return self.memberships.filter(role__in=Role.at_least(Role.REVIEWER))

    @property
    def folder(self) -> Path:
        # Named by uuid, so that a matter never inherits the files of an earlier one with its slug.
        return settings.DATA_FOLDER / "matters" / self.uuid.hex


class Counters(models.Model):
    """The row that every write to a matter locks first. It issues numbers without gaps, in commit order."""

    matter = models.OneToOneField(Matter, primary_key=True, on_delete=models.CASCADE, related_name="+")
    documents = models.PositiveIntegerField(default=0, help_text="Documents are numbered from 0 to this, exclusive.")
    ledger = models.PositiveBigIntegerField(default=0, help_text="The position of the latest decision.")
    audit = models.PositiveBigIntegerField(default=0, help_text="The position of the latest audit entry.")
    audit_hash = models.CharField(max_length=64, default="")


class Role(models.TextChoices):
    """Each role may do all that the ones before it may. A guest is of the other side, and sees only releases."""

    GUEST = "guest"
    REVIEWER = "reviewer"
    SUPERVISOR = "supervisor"
    ADMIN = "admin"

    def covers(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)

    @classmethod
    def at_least(cls, role: "Role") -> list["Role"]:
        return [each for each in cls if each.covers(role)]


class Membership(models.Model):
    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)
    sees_all = models.BooleanField(default=False, help_text="Of a reviewer: not confined to what their queues gave.")
    downloads = models.BooleanField(default=False, help_text="Of a reviewer: may download and export what they see.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "user"], name="member_once")]


class Invitation(models.Model):
    """A one-time link: to join `matter`, to set `user`'s password or, with neither, to become the first admin."""

    token_hash = models.CharField(max_length=64, unique=True)
    matter = models.ForeignKey(Matter, null=True, on_delete=models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=16, choices=Role, blank=True)
    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="+")
    note = models.CharField(max_length=150, blank=True, help_text="Whom the link is meant for.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()


class ApiToken(models.Model):
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True, help_text="To within ten minutes.")

    def __str__(self) -> str:
        return f"Token {self.pk}" + (f" ({self.name})" if self.name else "")

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class SiteEvent(models.Model):
    """Something that happened to an account. Names are copied, so that it outlives the account."""

    class Kind(models.TextChoices):
        SIGNED_IN = "signed_in"
        SIGNED_OUT = "signed_out"
        FAILED = "failed"
        LOCKED_OUT = "locked_out"
        UNLOCKED = "unlocked"
        PASSWORD_CHANGED = "password_changed"
        LINK_MADE = "link_made"
        SECOND_FACTOR_ADDED = "second_factor_added"
        SECOND_FACTOR_REMOVED = "second_factor_removed"
        RECOVERY_CODE_USED = "recovery_code_used"
        RECOVERY_CODES_RENEWED = "recovery_codes_renewed"
        TOKEN_MADE = "token_made"
        TOKEN_REVOKED = "token_revoked"
        CONNECTED = "connected"
        DISCONNECTED = "disconnected"
        CREATED = "created"
        EMAIL_CHANGED = "email_changed"
        MADE_SITE_ADMIN = "made_site_admin"
        DEACTIVATED = "deactivated"
        ACTIVATED = "activated"

    at = models.DateTimeField(default=timezone.now)
    kind = models.CharField(max_length=32, choices=[(kind, kind.label.capitalize()) for kind in Kind])
    username = models.CharField(max_length=150, blank=True, help_text="Empty if the name is unknown.")
    actor = models.CharField(max_length=150, blank=True)
    address = models.CharField(max_length=64, blank=True, help_text="The client's; empty for a command.")
    detail = models.CharField(max_length=300, blank=True)

    @property
    def is_alarming(self) -> bool:
        return self.kind in (self.Kind.FAILED, self.Kind.LOCKED_OUT)


class Strikes(models.Model):
    """The recent tries that count towards one limit. Keys and names are digests."""

    key = models.CharField(max_length=64, primary_key=True)
    name = models.CharField(max_length=64, db_index=True)
    count = models.PositiveIntegerField(default=0)
    most = models.PositiveIntegerField(default=0)
    until = models.DateTimeField()


class CacheEntry(models.Model):
    """The table of Django's database cache, where django-allauth notes the codes that have been used."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)


class AuditEntry(models.Model):
    """One link of a matter's hash chain."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="audit_entries", db_index=False)
    position = models.PositiveBigIntegerField()
    at = models.DateTimeField()
    actor = models.CharField(max_length=150, blank=True, help_text="A user name; empty for the system or a command.")
    event = models.CharField(max_length=64)
    # Text and not JSONField: the hash is of these exact bytes, which jsonb would rewrite.
    details_json = models.TextField()
    hash = models.CharField(max_length=64)
    document = models.CharField(max_length=255, null=True, help_text="The id that its details name.")  # noqa: DJ001

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "position"], name="audit_position_once")]
        # The matter never comes first: PostgreSQL takes a new matter for a tiny one, and would scan all of it.
        indexes = [
            models.Index(fields=["event", "matter", "position"], name="audit_by_event"),
            models.Index(fields=["actor", "event", "matter", "position"], name="audit_by_actor"),
            models.Index(
                fields=["document", "matter"], condition=models.Q(document__isnull=False), name="audit_by_document"
            ),
        ]

    @property
    def details(self) -> dict[str, Any]:
        return json.loads(self.details_json)


class Mention(models.Model):
    """That an audit entry names a document by number. It follows from the entry, and `verify` checks that."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="mentions", db_index=False)
    number = models.PositiveIntegerField(help_text="The document's.")
    position = models.PositiveBigIntegerField(help_text="The audit entry's.")

    class Meta:
        indexes = [models.Index(fields=["matter", "number", "position"], name="mentions_by_document")]


class Job(models.Model):
    """Long work, kept in the database so that it outlives the worker and the message that started it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=32)
    title = models.CharField(max_length=300)
    arguments = models.JSONField(default=dict)
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    state = models.CharField(max_length=16, choices=State, default=State.WAITING, db_index=True)
    stage = models.CharField(max_length=100, blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True)
    failed = models.PositiveBigIntegerField(default=0, help_text="Items that could not be processed.")
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    attempts = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.WAITING, self.State.RUNNING)


class Heartbeat(models.Model):
    """When a worker of a Celery queue was last known to be alive."""

    queue = models.CharField(max_length=32)
    worker = models.CharField(max_length=300, blank=True, help_text="Its machine and process.")
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "worker"], name="heartbeat_once")]
