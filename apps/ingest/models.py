from django.db import models
from django.urls import reverse

from apps.documents.models import Document
from apps.matters.models import Job, Matter, User


class Load(models.Model):
    """One run of `load`, or one upload. Each of its files and rows is counted under exactly one of `OUTCOMES`."""

    OUTCOMES = ("documents", "duplicates", "exceptions", "set_aside", "updated", "already_loaded", "rejected")

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="loads")
    job = models.OneToOneField(Job, on_delete=models.CASCADE, related_name="load")
    all_read = models.BooleanField(default=False, help_text="Its inputs have been read to their end.")
    files = models.PositiveBigIntegerField(default=0, help_text="Files and rows read, those inside archives too.")
    documents = models.PositiveBigIntegerField(default=0, help_text="Those that became readable documents.")
    duplicates = models.PositiveBigIntegerField(default=0, help_text="Those kept as a further copy of a document.")
    exceptions = models.PositiveBigIntegerField(default=0, help_text="Those that became unreadable documents.")
    set_aside = models.PositiveBigIntegerField(default=0, help_text="System files, which are kept but not read.")
    updated = models.PositiveBigIntegerField(default=0, help_text="Rows of an overlay that found their document.")
    already_loaded = models.PositiveBigIntegerField(default=0, help_text="Those that had been loaded before.")
    rejected = models.PositiveBigIntegerField(default=0, help_text="Rows that were not loaded.")
    attachments = models.PositiveBigIntegerField(default=0, help_text="Further documents found inside the files.")
    attachment_exceptions = models.PositiveBigIntegerField(default=0, help_text="The unreadable ones among those.")
    attachments_set_aside = models.PositiveBigIntegerField(default=0, help_text="Logos and system files among those.")

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("load", args=[self.matter.slug, self.pk])

    @property
    def reconciles(self) -> bool:
        return self.files == sum(getattr(self, outcome) for outcome in self.OUTCOMES)


class Problem(models.Model):
    """Something that a load's report lists by name."""

    class Kind(models.TextChoices):
        EXCEPTION = "exception"
        REJECTED = "rejected"
        WARNING = "warning"

    load = models.ForeignKey(Load, on_delete=models.CASCADE, related_name="problems")
    kind = models.CharField(max_length=16, choices=Kind)
    source = models.TextField()
    reason = models.TextField()
    document = models.ForeignKey(Document, null=True, on_delete=models.CASCADE, related_name="+")

    class Meta:
        ordering = ["pk"]


class Preview(models.Model):
    """A load that waits for an admin to confirm how its table is read."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="previews")
    order = models.JSONField(help_text="What was asked for. Its upload is kept for as long as this row is.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("load_preview", args=[self.matter.slug, self.pk])


class Tally(models.Model):
    """One cell of a load's report, counted as the load commits so that the report never scans the documents."""

    load = models.ForeignKey(Load, on_delete=models.CASCADE, related_name="tallies", db_index=False)
    custodian = models.CharField(max_length=255, blank=True)
    kind = models.CharField(max_length=32, blank=True, help_text="Empty for what was not read.")
    outcome = models.CharField(max_length=32, help_text="The name of one of the load's counts.")
    count = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["load", "custodian", "kind", "outcome"], name="tally_once")]


class Repeat(models.Model):
    """A file or row that a load found to be loaded already. If the earlier load is withdrawn, it passes to this one."""

    load = models.ForeignKey(Load, on_delete=models.CASCADE, related_name="repeats")
    position = models.PositiveBigIntegerField()
    earlier_job = models.ForeignKey(Job, on_delete=models.CASCADE, related_name="+", db_index=False)
    earlier_position = models.PositiveBigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["earlier_job", "earlier_position"], name="repeats_by_copy")]


class FormerKey(models.Model):
    """The key of a copy that a retry did away with, so that loading its archive again does not bring it back."""

    key = models.BinaryField(db_index=True)
    job = models.ForeignKey(Job, on_delete=models.CASCADE, related_name="+")
    position = models.PositiveBigIntegerField()


class Withdrawal(models.Model):
    load = models.OneToOneField(Load, on_delete=models.CASCADE, related_name="withdrawal")
    job = models.OneToOneField(Job, on_delete=models.CASCADE, related_name="+")
    documents = models.PositiveBigIntegerField(default=0, help_text="Documents withdrawn so far.")
    kept = models.PositiveBigIntegerField(default=0, help_text="Documents that stay, since another load brought them.")


class Attempt(models.Model):
    """What a retry, a replacement or a bringing back made of one document."""

    class Outcome(models.TextChoices):
        WAITING = "waiting"
        READ = "read"
        UNPACKED = "unpacked"
        DUPLICATE = "duplicate"
        UNREADABLE = "unreadable"

    job = models.ForeignKey(Job, on_delete=models.CASCADE, related_name="readings", db_index=False)
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="+")
    identifier = models.CharField(max_length=255, help_text="An archive that is unpacked ceases to be a document.")
    source = models.TextField()
    load = models.ForeignKey(Load, null=True, on_delete=models.CASCADE, related_name="+", help_text="Of that source.")
    outcome = models.CharField(max_length=16, choices=Outcome, default=Outcome.WAITING)
    detail = models.TextField(blank=True)
    added = models.PositiveIntegerField(default=0, help_text="New documents that were found inside it.")
    coded = models.BooleanField(default=False, help_text="It had been coded before it could be read.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "document"], name="attempt_once")]


class Replacement(models.Model):
    """The record of the file that a document had before another was put in its place."""

    job = models.OneToOneField(Job, on_delete=models.CASCADE, related_name="+")
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="replacements")
    identifier = models.CharField(max_length=255)
    load = models.ForeignKey(Load, null=True, on_delete=models.CASCADE, related_name="+")
    name = models.TextField(blank=True)
    sha256 = models.CharField(max_length=64, blank=True, help_text="Of its native then, which is kept, if it had one.")
    exception = models.TextField()
    new_name = models.TextField()
    new_sha256 = models.CharField(max_length=64)

    class Meta:
        ordering = ["pk"]


class Upload(models.Model):
    """Files on their way in, a piece at a time. How much of each has come is its size on disk."""

    name = models.CharField(max_length=32, unique=True)
    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="uploads")
    created_by = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    labels = models.JSONField(help_text="The names of the files and folders that were chosen.")
    size = models.PositiveBigIntegerField()
    signature = models.CharField(max_length=64, blank=True, help_text="Equal when the same files are chosen again.")

    class Meta:
        ordering = ["-pk"]


class UploadFile(models.Model):
    upload = models.ForeignKey(Upload, on_delete=models.CASCADE, related_name="files", db_index=False)
    index = models.PositiveIntegerField()
    path = models.TextField()
    place = models.TextField(help_text="Where it is kept, below the upload's folder.")
    size = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["index"]
        constraints = [models.UniqueConstraint(fields=["upload", "index"], name="upload_file_once")]
