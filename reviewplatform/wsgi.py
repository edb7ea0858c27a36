import os

from django.core.wsgi import get_wsgi_application
from django.template import engines
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewplatform.settings")
application = get_wsgi_application()
reverse("matters")  # Imports every view now, and not during someone's first request.
engines.all()  # And every template's tags.
