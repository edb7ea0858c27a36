from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.workspace.guide.duties import work_of
from apps.workspace.guide.guiding import guide_for
from apps.workspace.guide.steps import TITLES, Guide, State, Step


class CaseStepData(serializers.Serializer[Step]):
    name = serializers.CharField(help_text=f"One of {', '.join(TITLES)}.")
    title = serializers.CharField()
    state = serializers.CharField(help_text=f"One of {', '.join(State)}.")
    summary = serializers.CharField(help_text="Where it stands, in a few words.")
    sentence = serializers.CharField(help_text="What to do, and why.")
    action = serializers.CharField(help_text="The words on its button. Empty if there is nothing for you to do.")
    page = serializers.CharField(help_text="The path of the page on which it is done.")


class GuideData(serializers.Serializer[Guide]):
    next = CaseStepData()
    instead = CaseStepData(many=True, help_text="What you may go on to without doing that.")
    steps = CaseStepData(many=True, help_text="The whole case, in order. Empty for a reviewer.")


class Next(MatterEndpoint):
    serializer_class = GuideData

    def get(self, request: Request) -> Response:
        """What you should do next, as the matter's home page says it."""
        return Response(GuideData(guide_for(self.access, work_of(self.access))).data)
