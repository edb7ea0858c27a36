from django.db import models
from django.urls import reverse

from apps.matters.models import Job, Matter, User

NUMBER_BITS = 32
NUMBER_MASK = (1 << NUMBER_BITS) - 1  # `key & NUMBER_MASK` is a document's number.


def document_key(matter_id: int, number: int) -> int:
    """A document's primary key: computed, so that bulk inserts need no ids back and a matter's rows lie together."""
    return matter_id << NUMBER_BITS | number


class DocumentQuerySet(models.QuerySet["Document"]):
    def of(self, matter: Matter, start: int = 0, stop: int = 1 << NUMBER_BITS) -> "DocumentQuerySet":
        """The matter's documents numbered from `start` up to `stop`, by a range scan of the primary key."""
        first = document_key(matter.pk, 0)
        return self.filter(pk__gte=first + start, pk__lt=first + stop).order_by("pk")

    def numbered(self, matter: Matter, numbers: list[int]) -> "DocumentQuerySet":
        """For a screenful of numbers, not for a set."""
        return self.filter(pk__in=[document_key(matter.pk, number) for number in numbers])


class Document(models.Model):
    """One item to review. A file that could not be read is a document too, with its `exception`."""

    class State(models.TextChoices):
        LIVE = ""
        SET_ASIDE = "set-aside", "A signature logo or a system file: out of review until it is brought back"
        WITHDRAWN = "withdrawn", "All that is left of a document loaded by mistake, so that its number is not reused"

    id = models.BigIntegerField(primary_key=True)
    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField(help_text="Dense within the matter: the row in features and scores.")
    identifier = models.CharField(max_length=255, help_text="The id that people and the API use.")
    parent = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="children", db_index=False)
    head = models.ForeignKey(
        "self", null=True, on_delete=models.CASCADE, related_name="+", db_index=False, help_text="Its topmost parent."
    )
    state = models.CharField(max_length=16, choices=State, blank=True)
    revised = models.PositiveBigIntegerField(null=True, help_text="The audit position of its latest change, if any.")
    kind = models.CharField(max_length=32, help_text="What its content shows it to be, such as email or text.")
    name = models.TextField(blank=True, help_text="Its file name, if it has one.")
    subject = models.TextField(blank=True)
    sender = models.TextField(blank=True, help_text="Of a file, its author.")
    to = models.TextField(blank=True)
    cc = models.TextField(blank=True)
    bcc = models.TextField(blank=True)
    date = models.DateTimeField(null=True, help_text="When it was sent or, of a file, last changed.")
    rankable = models.BooleanField(help_text="It has words to rank it by; the rest have a queue of their own.")
    exception = models.TextField(blank=True, help_text="Why it could not be read.")
    hidden = models.TextField(blank=True, help_text="What its text holds that a printout would not, such as comments.")
    page_count = models.PositiveIntegerField(default=0, help_text="How many pages the viewer can draw of it.")
    formatted = models.BooleanField(default=False, help_text="Its native has an HTML version of its text.")
    bates_begin = models.CharField(max_length=255, blank=True, help_text="In the production that it was loaded from.")
    bates_end = models.CharField(max_length=255, blank=True)
    metadata = models.JSONField(default=dict, help_text="A table's other columns, or a message's other headers.")
    sha256 = models.CharField(max_length=64, blank=True, help_text="Of its native; for a table's row, of its values.")
    md5 = models.CharField(max_length=32, blank=True, help_text="Of its native, since load files still ask for it.")
    size = models.PositiveBigIntegerField(null=True, help_text="Of its native, in bytes; null if it has none.")
    fingerprint = models.BinaryField(null=True, help_text="Equal for duplicate families; null on what is never merged.")

    objects = DocumentQuerySet.as_manager()

    class Meta:
        # The matter comes last. PostgreSQL takes a new matter for a tiny one, and would scan it for every look-up.
        constraints = [models.UniqueConstraint(fields=["identifier", "matter"], name="identifier_once")]
        indexes = [
            models.Index(fields=["id"], condition=models.Q(rankable=False), name="documents_without_text"),
            models.Index(fields=["id"], condition=~models.Q(state=""), name="documents_out_of_review"),
            models.Index(fields=["revised"], condition=models.Q(revised__isnull=False), name="documents_by_revision"),
            models.Index(fields=["head"], condition=models.Q(head__isnull=False), name="documents_by_head"),
            models.Index(fields=["parent"], condition=models.Q(parent__isnull=False), name="documents_by_parent"),
            models.Index(
                fields=["fingerprint", "matter"],
                condition=models.Q(fingerprint__isnull=False),
                name="documents_by_fingerprint",
            ),
        ]

    def __str__(self) -> str:
        return self.identifier

    def get_absolute_url(self) -> str:
        return reverse("document", args=[self.matter.slug, self.number])

    @property
    def title(self) -> str:
        # A message's file name, such as "1142.", says nothing; a file's title is often left over from a template.
        return (self.is_file and self.name) or self.subject or ("(no name)" if self.is_file else "(no subject)")

    @property
    def is_file(self) -> bool:
        """Its name means more than its subject, and it has an author rather than a sender."""
        return self.kind not in ("email", "calendar", "contact", "chat")

    @property
    def reason(self) -> str:
        return self.exception.partition(": ")[0]

    @property
    def trouble(self) -> str:
        return self.exception.partition(": ")[2].rstrip(".")


class Text(models.Model):
    """A document's own text, never its attachments': that would leak a withheld attachment in a production."""

    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="text")
    content = models.TextField(blank=True)


class Page(models.Model):
    """A page image that came in a load file. Without these, a document's pages are drawn from its native."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="pages", db_index=False)
    position = models.PositiveIntegerField(help_text="From 0.")
    key = models.CharField(max_length=255, help_text="Its Bates number.")
    sha256 = models.CharField(max_length=64, help_text="Of the image file, which is kept as a native.")
    frame = models.PositiveIntegerField(default=0, help_text="Which page of that file, from 0.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "position"], name="page_once")]


class Copy(models.Model):
    """One place where a document was found. Duplicates are further copies of one document."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="copies")
    custodian = models.CharField(max_length=255, blank=True)
    source = models.TextField(help_text="The path as loaded, then the path inside any container.")
    sha256 = models.CharField(max_length=64, blank=True, help_text="Of this copy's own native, if it has one.")
    key = models.BinaryField(null=True, help_text="Of matter, place and content: a second load knows it by this.")
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+", db_index=False)
    position = models.PositiveBigIntegerField(default=0, help_text="Which of that job's files or rows it came from.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key"], condition=models.Q(key__isnull=False), name="copy_once")]
        # Or the database would read every matter's copies for each job that is deleted. With the job alone,
        # SQLite would read all of a load's copies to find those of a few documents.
        indexes = [models.Index(fields=["job", "document"], name="copies_by_job")]


class Native(models.Model):
    """Where a file's original bytes lie. Equal bytes are stored once a matter."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+", db_index=False)
    sha256 = models.CharField(max_length=64)
    pack = models.CharField(max_length=64, help_text="The name, and the SHA-256, of the file that holds it.")
    offset = models.PositiveBigIntegerField()
    size = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sha256", "matter"], name="native_once")]


class DocumentSet(models.Model):
    """Document numbers that are kept on record, such as a scope or the frame of a sample. It is never changed."""

    digest = models.CharField(primary_key=True, max_length=64, help_text="SHA-256 of the matter and the numbers.")
    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+")
    bitmap = models.BinaryField(help_text="In Roaring's portable format.")


class Given(models.Model):
    """A queue once handed this document to this person. Unlike a lease, that lasts while they are in the matter."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "user", "number"], name="given_once")]
