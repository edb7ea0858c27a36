from apps.search.listing import urls as listing
from apps.search.saved import urls as saved

pages = [*listing.pages, *saved.pages]
api = [*listing.api, *saved.api]
