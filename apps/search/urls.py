from apps.search.bulk import urls as bulk
from apps.search.highlights import urls as highlights
from apps.search.listing import urls as listing
from apps.search.overview import urls as overview
from apps.search.rules import urls as rules
from apps.search.saved import urls as saved
from apps.search.terms import urls as terms

pages = [*bulk.pages, *highlights.pages, *overview.pages, *listing.pages, *saved.pages, *terms.pages, *rules.pages]
api = [*bulk.api, *highlights.api, *overview.api, *listing.api, *saved.api, *terms.api, *rules.api]
