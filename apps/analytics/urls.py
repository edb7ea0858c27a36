from apps.analytics.clusters import urls as clusters
from apps.analytics.concepts import urls as concepts
from apps.analytics.duplicates import urls as duplicates
from apps.analytics.people import urls as people
from apps.analytics.personal import urls as personal
from apps.analytics.status import urls as status
from apps.analytics.threads import urls as threads
from apps.analytics.topics import urls as topics

parts = (threads, duplicates, personal, people, concepts, clusters, topics, status)
pages = [page for part in parts for page in part.pages]
api = [route for part in parts for route in part.api]
