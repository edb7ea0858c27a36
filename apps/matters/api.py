from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters import invitations
from apps.matters.access import access_job, matters_open_to, signed_in
from apps.matters.endpoints import Endpoint, MatterEndpoint
from apps.matters.jobs import retry_job
from apps.matters.matters import change_matter, create_matter
from apps.matters.members import remove_member, set_role
from apps.matters.models import Invitation, Job, Matter, Membership, Role


class MatterSettings(serializers.Serializer[Matter]):
    name = serializers.CharField(max_length=200)
    time_zone = serializers.CharField(max_length=64, default="UTC")


class MatterData(MatterSettings):
    slug = serializers.SlugField(max_length=64, required=False)
    synthetic = serializers.BooleanField(read_only=True)


class MemberData(serializers.Serializer[Membership]):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(source="user.username", read_only=True)
    name = serializers.CharField(source="user.name", read_only=True)
    role = serializers.ChoiceField(Role.choices)


class InvitationData(serializers.Serializer[Invitation]):
    id = serializers.IntegerField(read_only=True)
    role = serializers.ChoiceField(Role.choices)
    expires_at = serializers.DateTimeField(read_only=True)
    note = serializers.CharField(max_length=150, default="", allow_blank=True, help_text="Whom the link is meant for.")


class LinkData(serializers.Serializer[dict[str, str]]):
    link = serializers.URLField(help_text="Works once, and is shown only here.")


class JobData(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "title", "state", "stage", "done", "total", "failed", "result", "error", "created_at"]


class Matters(Endpoint):
    serializer_class = MatterData

    @extend_schema(responses=MatterData(many=True))
    def get(self, request: Request) -> Response:
        """The matters open to you."""
        return self.page_of(matters_open_to(signed_in(request)))

    @extend_schema(responses={201: MatterData})
    def post(self, request: Request) -> Response:
        """Create a matter. Site admins only."""
        if not signed_in(request).is_superuser:
            raise Http404
        return Response(MatterData(create_matter(**self.valid(MatterData), actor=signed_in(request))).data, 201)


class OneMatter(MatterEndpoint):
    serializer_class = MatterData
    write_role = Role.ADMIN

    def get(self, request: Request) -> Response:
        """A matter's settings."""
        return Response(MatterData(self.access.matter).data)

    @extend_schema(request=MatterSettings)
    def patch(self, request: Request) -> Response:
        """Change the matter's name or time zone. Admins only."""
        matter = self.access.matter
        settings = {"name": matter.name, "time_zone": matter.time_zone, **self.valid(MatterSettings, partial=True)}
        change_matter(matter, **settings, actor=self.access.user)
        return Response(MatterData(matter).data)


class AdminEndpoint(MatterEndpoint):
    read_role = write_role = Role.ADMIN


class Members(AdminEndpoint):
    serializer_class = MemberData

    @extend_schema(responses=MemberData(many=True))
    def get(self, request: Request) -> Response:
        """The matter's members. Admins only."""
        return self.page_of(self.access.matter.memberships.select_related("user").order_by("pk"))


class OneMember(AdminEndpoint):
    serializer_class = MemberData

    def put(self, request: Request, pk: int) -> Response:
        """Change a member's role."""
        user = get_object_or_404(self.access.matter.memberships, pk=pk).user
        role = Role(self.valid(MemberData)["role"])
        return Response(MemberData(set_role(self.access.matter, user, role, actor=self.access.user)).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Remove a member. Their decisions stay, and their leases return to the pool."""
        user = get_object_or_404(self.access.matter.memberships, pk=pk).user
        remove_member(self.access.matter, user, actor=self.access.user)
        return Response(status=204)


class Invitations(AdminEndpoint):
    serializer_class = InvitationData

    @extend_schema(responses=InvitationData(many=True))
    def get(self, request: Request) -> Response:
        """Links not yet used. Admins only."""
        return self.page_of(invitations.open_invitations().filter(matter=self.access.matter))

    @extend_schema(responses={201: LinkData})
    def post(self, request: Request) -> Response:
        """Create a one-time link that joins the matter."""
        path = invitations.invite(self.access.matter, **self.valid(InvitationData), actor=self.access.user)
        return Response({"link": request.build_absolute_uri(path)}, 201)


class OneInvitation(AdminEndpoint):
    serializer_class = InvitationData

    def delete(self, request: Request, pk: int) -> Response:
        """Withdraw a link."""
        invitation = get_object_or_404(self.access.matter.invitations, pk=pk)
        invitations.withdraw_invitation(self.access.matter, invitation, actor=self.access.user)
        return Response(status=204)


class OneJob(MatterEndpoint):
    serializer_class = JobData

    def get(self, request: Request, pk: int) -> Response:
        """A job's progress and result. For supervisors, and for a reviewer whose export it is."""
        return Response(JobData(access_job(self.access, pk)).data)

    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Retry a job that failed."""
        job = get_object_or_404(self.access.matter.jobs, pk=pk)
        retry_job(job, actor=self.access.user)
        return Response(JobData(job).data)
