from apps.validation.agreement import urls as agreement
from apps.validation.audits import urls as audits
from apps.validation.certificates import urls as certificates
from apps.validation.samples import urls as samples

parts = (certificates, samples, audits, agreement)
pages = [page for part in parts for page in part.pages]
api = [route for part in parts for route in part.api]
