from django.apps import AppConfig
from django.utils.module_loading import import_string


class ProtocolsConfig(AppConfig):
    name = "apps.protocols"

    def ready(self) -> None:
        from apps.matters.jobs import register_job
        from apps.modeling.signals import round_trained
        from apps.queues.steering import register_steering
        from apps.search.fields import register_filters

        register_steering("apps.protocols.steering")
        register_filters("apps.protocols.filters.filters")
        register_job("protocol-step", "apps.protocols.steps.run_step")
        round_trained.connect(lambda **sent: import_string("apps.protocols.mixes.save_lines")(**sent), weak=False)
