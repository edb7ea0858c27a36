from apps.search.bulk import urls as bulk
from apps.search.highlights import urls as highlights
from apps.search.listing import urls as listing
from apps.search.overview import urls as overview
from apps.search.saved import urls as saved

pages = [*bulk.pages, *highlights.pages, *overview.pages, *listing.pages, *saved.pages]
api = [*bulk.api, *highlights.api, *overview.api, *listing.api, *saved.api]
