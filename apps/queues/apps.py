from django.apps import AppConfig


class QueuesConfig(AppConfig):
    name = "apps.queues"

    def ready(self) -> None:
        from apps.coding.blindness import register_blind_work
        from apps.coding.signals import decisions_recorded
        from apps.documents.reach import forget_given
        from apps.documents.signals import documents_withdrawn
        from apps.documents.viewing import register_panel
        from apps.matters.signals import member_removed, user_deactivated
        from apps.modeling.cards import register_card
        from apps.queues.assigning import forget_assignee
        from apps.queues.leases import close_coded, close_withdrawn, release_all

        decisions_recorded.connect(lambda codings, **_: close_coded(codings), weak=False)
        documents_withdrawn.connect(lambda write, numbers, **_: close_withdrawn(write, numbers), weak=False)
        user_deactivated.connect(lambda write, user, **_: release_all(write, user), weak=False)
        member_removed.connect(lambda write, user, **_: release_all(write, user), weak=False)
        member_removed.connect(lambda write, user, **_: forget_given(write, user), weak=False)
        member_removed.connect(lambda write, user, **_: forget_assignee(write, user), weak=False)
        register_blind_work("apps.queues.blindness.in_blind_queues")
        register_panel("apps.queues.views.panel")
        register_panel("apps.queues.suggestions.views.panel")
        register_card("apps.queues.seeds.views.card")
