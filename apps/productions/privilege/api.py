"""The privilege screen, its readers and its samples."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.coding.blindness import blind_to
from apps.documents.numbers import numbers_for_review
from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.productions.core.screen_entries import STARTER_TERMS, Kind
from apps.productions.privilege import samples
from apps.productions.privilege.hits import screening_job
from apps.productions.privilege.lists import counts_of, entries_of, read_lists, save_screen
from apps.productions.privilege.readers import readers_of, set_readers
from apps.productions.privilege.responsive import responsive_families
from apps.productions.privilege.screen import screen_state
from apps.productions.privilege.summary import summary_of
from apps.queues.side_queues import MAX_SAMPLE
from apps.search.core.term_lists import MOST_BYTES


class PrivilegeSummaryData(serializers.Serializer[Any]):
    documents = serializers.IntegerField()
    hits = serializers.IntegerField()
    uncleared = serializers.IntegerField()
    cleared = serializers.IntegerField(help_text="Hits decided at second level, either way.")
    flagged_again = serializers.IntegerField()
    by_lists = serializers.IntegerField()
    by_model = serializers.IntegerField()
    by_claims = serializers.IntegerField()
    unscreened = serializers.IntegerField(help_text="Hits until the index and the model have caught up with them.")
    withhold = serializers.IntegerField()
    redact = serializers.IntegerField()


class ScreenEntryData(serializers.Serializer[Any]):
    list = serializers.CharField(source="entry.kind", help_text="attorneys, firms or terms.")
    text = serializers.CharField(source="entry.text")
    query = serializers.CharField()
    hits = serializers.IntegerField()
    only = serializers.IntegerField(help_text="Those that no other entry hits.")
    uncleared = serializers.IntegerField(help_text="Among responsive documents and their families.")
    trouble = serializers.CharField()


class PrivilegeScreenData(serializers.Serializer[Any]):
    version = serializers.IntegerField(help_text="0 until it is set up.")
    entries = ScreenEntryData(many=True)
    responsive = PrivilegeSummaryData(help_text="Among responsive documents and their families.")
    everything = PrivilegeSummaryData()
    starter_terms = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField(), help_text="What was left out of the lists just sent.")


class ScreeningData(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())
    job = JobData()


class ScreenLists(serializers.Serializer[Any]):
    attorneys = serializers.CharField(required=False, allow_blank=True, max_length=MOST_BYTES, help_text="As typed.")
    firms = serializers.CharField(required=False, allow_blank=True, max_length=MOST_BYTES)
    terms = serializers.CharField(required=False, allow_blank=True, max_length=MOST_BYTES)
    attorneys_file = serializers.FileField(required=False, help_text="A text, CSV or Excel file.")
    firms_file = serializers.FileField(required=False)
    terms_file = serializers.FileField(required=False)
    version = serializers.IntegerField(required=False, help_text="The one that you edited. If it is stale, 409.")


class ScreenVersionData(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    created_by = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    entries = serializers.JSONField(help_text="Each has its list, its text and its queries.")


class PrivilegeReaders(serializers.Serializer[Any]):
    readers = serializers.ListField(child=serializers.CharField(), max_length=1000, help_text="Reviewers' user names.")


class PrivilegePopulation(serializers.Serializer[Any]):
    query = serializers.CharField(
        default="", allow_blank=True, help_text="What would be produced; by default what is responsive."
    )
    confidence = serializers.FloatField(default=0.95, help_text="0.9, 0.95 or 0.99.")


class NewPrivilegeSample(PrivilegePopulation):
    size = serializers.IntegerField(min_value=1, max_value=MAX_SAMPLE)


class PrivilegeSampleAim(PrivilegePopulation):
    share = serializers.FloatField(default=0.01, min_value=0, max_value=0.5, help_text="The bound that is wanted.")
    found = serializers.IntegerField(default=0, min_value=0, max_value=100, help_text="Even if it finds this many.")


class PrivilegeSamplePlan(serializers.Serializer[Any]):
    size = serializers.IntegerField()
    frame = serializers.IntegerField()
    uncleared = serializers.IntegerField(help_text="Hits that are left out of the frame until they are cleared.")


class PrivilegeSampleData(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="sample.serial")
    queue = serializers.CharField(source="sample.queue")
    query = serializers.CharField(source="sample.query")
    seed = serializers.CharField(source="sample.seed")
    confidence = serializers.FloatField(source="sample.confidence")
    frame = serializers.IntegerField()
    size = serializers.IntegerField()
    read = serializers.IntegerField(source="read_count")
    privileged = serializers.IntegerField(source="found")
    most_left = serializers.IntegerField(allow_null=True, help_text="Null unless all of it was read.")
    sentence = serializers.CharField()
    created_at = serializers.DateTimeField(source="sample.created_at")
    closed_at = serializers.DateTimeField(source="sample.closed_at", allow_null=True)
    abandoned = serializers.CharField(source="sample.abandoned")


class PrivilegeSampleEnd(serializers.Serializer[Any]):
    reason = serializers.CharField(default="", allow_blank=True, max_length=2000, help_text="Needed if any is unread.")


class Supervised(MatterEndpoint):
    read_role = Role.SUPERVISOR


class Screen(Supervised):
    serializer_class = PrivilegeScreenData

    def get(self, request: Request) -> Response:
        """The privilege screen, with what each entry hits."""
        return self.describe([])

    @extend_schema(request=ScreenLists, responses={200: PrivilegeScreenData, 202: ScreeningData})
    def post(self, request: Request) -> Response:
        """Save a new version. Each list that is given, as text or a file, replaces the one before.

        Where its new entries take long to run, the answer is 202 with the job that runs them. It is in force meanwhile.
        """
        said, last = self.valid(ScreenLists), self.access.matter.privilege_screens.last()
        found = read_lists(said, {kind: said.get(f"{kind}_file") for kind in Kind})
        kept = [entry for entry in entries_of(last) if not {entry.kind, f"{entry.kind}_file"} & said.keys()]
        entries = [entry for kind in Kind for entry in kept + found.entries if entry.kind == kind]
        after = said.get("version", last.version if last else 0)
        saved = save_screen(self.access.matter, entries, after=after, actor=self.access.user)
        if job := screening_job(self.access.matter):
            return Response(ScreeningData({"version": saved.version, "notes": found.notes, "job": job}).data, 202)
        return self.describe(found.notes)

    def describe(self, notes: list[str]) -> Response:
        matter = self.access.matter
        state, live = screen_state(matter), numbers_for_review(matter) - blind_to(matter, self.access.user)
        scope = responsive_families(matter) & live
        data = {
            "version": state.screen.version if state.screen else 0,
            "entries": counts_of(state, scope),
            "responsive": summary_of(state, scope),
            "everything": summary_of(state, live),
            "starter_terms": STARTER_TERMS,
            "notes": notes,
        }
        return Response(PrivilegeScreenData(data).data)


class ScreenVersions(Supervised):
    serializer_class = ScreenVersionData

    @extend_schema(responses=ScreenVersionData(many=True))
    def get(self, request: Request) -> Response:
        """Every version of the screen, oldest first."""
        return self.page_of(self.access.matter.privilege_screens.select_related("created_by"))


class Readers(Supervised):
    serializer_class = PrivilegeReaders

    def get(self, request: Request) -> Response:
        """The reviewers who may do second-level privilege review. Supervisors always may."""
        return Response({"readers": readers_of(self.access.matter)})

    def put(self, request: Request) -> Response:
        """Replace them."""
        set_readers(self.access.matter, self.valid(PrivilegeReaders)["readers"], actor=self.access.user)
        return self.get(request)


class Samples(Supervised):
    serializer_class = PrivilegeSampleData

    @extend_schema(responses=PrivilegeSampleData(many=True))
    def get(self, request: Request) -> Response:
        """Every privilege sample that was begun."""
        page = self.on_page(self.access.matter.privilege_samples.all())
        return self.get_paginated_response(PrivilegeSampleData(list(map(samples.result_of, page)), many=True).data)

    @extend_schema(request=NewPrivilegeSample, responses={201: PrivilegeSampleData})
    def post(self, request: Request) -> Response:
        """Draw one. It is read in its `queue`."""
        sample = samples.begin_sample(self.access.matter, **self.valid(NewPrivilegeSample), actor=self.access.user)
        return Response(PrivilegeSampleData(samples.result_of(sample)).data, 201)


class SampleSize(Supervised):
    serializer_class = PrivilegeSamplePlan

    @extend_schema(parameters=[PrivilegeSampleAim])
    def get(self, request: Request) -> Response:
        """How many to draw for a bound."""
        aim = self.asked(PrivilegeSampleAim)
        frame = samples.frame_of(self.access.matter, aim.pop("query"))
        size = samples.plan_size(frame, **aim)
        return Response({"size": size, "frame": len(frame.documents), "uncleared": frame.uncleared})


class CloseSample(Supervised):
    serializer_class = PrivilegeSampleData

    @extend_schema(request=PrivilegeSampleEnd)
    def post(self, request: Request, serial: int) -> Response:
        """Fix its figures, or abandon it."""
        sample = get_object_or_404(self.access.matter.privilege_samples, serial=serial)
        samples.close_sample(sample, **self.valid(PrivilegeSampleEnd), actor=self.access.user)
        return Response(PrivilegeSampleData(samples.result_of(sample)).data)
