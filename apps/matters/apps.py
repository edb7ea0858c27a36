from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in
from django.db.models.signals import post_migrate


class MattersConfig(AppConfig):
    name = "apps.matters"

    def ready(self) -> None:
        from apps.matters.jobs import owed_jobs, register_job, resend_lapsed_jobs
        from apps.matters.keys import start_after_migrating
        from apps.matters.mending import KIND, look_now_and_then
        from apps.matters.readings import append_waiting
        from apps.matters.signals import owed_work, sweep
        from apps.matters.signin.sessions import begin_session

        post_migrate.connect(start_after_migrating, sender=self)
        user_logged_in.connect(begin_session)
        sweep.connect(lambda **_: resend_lapsed_jobs(), weak=False)
        sweep.connect(lambda **_: append_waiting(), weak=False)
        sweep.connect(look_now_and_then)
        owed_work.connect(owed_jobs)
        register_job(KIND, "apps.matters.mending.run_mending")
