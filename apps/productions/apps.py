from django.apps import AppConfig


class ProductionsConfig(AppConfig):
    name = "apps.productions"

    def ready(self) -> None:
        from apps.productions.checks import registering as checks
        from apps.productions.clawback import registering as clawback
        from apps.productions.guests import registering as guests
        from apps.productions.imaging import registering as imaging
        from apps.productions.privilege import registering as privilege
        from apps.productions.redaction import registering as redaction
        from apps.productions.volumes import registering as volumes

        imaging.register()
        privilege.register()
        redaction.register()
        volumes.register()
        checks.register()
        clawback.register()
        guests.register()
