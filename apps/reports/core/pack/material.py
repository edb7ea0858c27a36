"""What pages and commands need to know of a pack. It is quick to import, as the rest is not."""

from enum import StrEnum

REPORT = "report.pdf"


class WorkProduct(StrEnum):
    """What is left out unless a supervisor puts it in."""

    NAMES = "names"
    REQUESTS = "requests"
    GUIDANCE = "guidance"
    QUERIES = "queries"
    REASONS = "reasons"
    SEEDS = "seeds"
    PRIVILEGE_TERMS = "privilege-terms"
    MODEL_TERMS = "model-terms"


WORK_PRODUCT = {
    WorkProduct.NAMES: "The names of the reviews",
    WorkProduct.REQUESTS: "The requests, as worded for the review",
    WorkProduct.GUIDANCE: "Coding guidance",
    WorkProduct.QUERIES: "The queries used to cull, to sample and to pick training documents",
    WorkProduct.REASONS: "The reasons given for culling, for abandoning a sample and for vouching for an import",
    WorkProduct.SEEDS: "Synthetic seed documents",
    WorkProduct.PRIVILEGE_TERMS: "The privilege screen's attorneys, firms and terms",
    WorkProduct.MODEL_TERMS: "The models' strongest words, and stop words of the matter's own",
}
