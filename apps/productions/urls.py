from apps.productions.clawback import urls as clawback
from apps.productions.guests import urls as guests
from apps.productions.privilege import urls as privilege
from apps.productions.redaction import urls as redaction
from apps.productions.volumes import urls as volumes

parts = (privilege, redaction, volumes, clawback, guests)
pages = [page for part in parts for page in part.pages]
api = [route for part in parts for route in part.api]
