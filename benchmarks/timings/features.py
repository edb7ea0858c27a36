"""The feature that a route belongs to, by its view's module. One that is not listed has its module for a name."""

from typing import Any

FEATURES = {
    "home page": ["workspace.views", "workspace.guide"],
    "sign-in and accounts": ["matters.signin", "matters.account_views"],
    "matters, people and jobs": ["matters"],
    "loads and uploads": ["ingest"],
    "exceptions": ["ingest.exception_api", "ingest.exception_views"],
    "documents": ["documents"],
    "fields and coding": ["coding"],
    "search": ["search.listing"],
    "saved searches": ["search.saved"],
    "highlight lists": ["search.highlights"],
    "search-term reports": ["search.terms"],
    "rule bases": ["search.rules"],
    "bulk coding": ["search.bulk"],
    "overview": ["search.overview"],
    "reviews": ["modeling", "queues.assigning_views"],
    "review screen": ["queues"],
    "scopes": ["queues.culling_api", "queues.culling_views"],
    "seeds and portable models": ["queues.seeds"],
    "suggestions": ["queues.suggestions"],
    "protocols": ["protocols"],
    "dashboard and missed documents": ["reports"],
    "model and explanations": ["reports.model", "reports.learning", "modeling.learning"],
    "text preparation": ["reports.preparation"],
    "studies": ["reports.studies"],
    "certificate": ["validation.certificates"],
    "fixed samples": ["validation.samples"],
    "blind audit": ["validation.audits"],
    "agreement": ["validation.agreement"],
    "analyses": ["analytics.status"],
    "threads": ["analytics.threads"],
    "duplicates": ["analytics.duplicates"],
    "concepts": ["analytics.concepts"],
    "clusters": ["analytics.clusters"],
    "topics": ["analytics.topics"],
    "correspondents": ["analytics.people"],
    "personal data": ["analytics.personal"],
    "privilege review": ["productions.privilege"],
    "privilege log": ["productions.privilege.log_api", "productions.privilege.log_views"],
    "redaction": ["productions.redaction"],
    "productions": ["productions.volumes"],
    "clawback and sequestration": ["productions.clawback"],
    "guests": ["productions.guests"],
    "disclosure pack": ["reports.pack"],
    "audit log": ["workspace.auditlog"],
    "archives": ["workspace.keeping"],
    "status": ["workspace.watching"],
    "API schema": ["drf_spectacular", "reviewplatform"],
}
_BY_MODULE = {module: feature for feature, modules in FEATURES.items() for module in modules}


def feature_of(view: Any) -> str:
    module: str = getattr(view, "cls", view).__module__.removeprefix("apps.")
    parts = module.split(".")
    within = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next((_BY_MODULE[each] for each in within if each in _BY_MODULE), module)
