from collections.abc import Callable
from functools import cache

from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.productions.core.redaction import proposing
from apps.productions.core.redaction.proposing import Proposal
from apps.productions.redaction.workings import Working
from apps.search.core.evaluation import sought, zones_of
from apps.search.core.nodes import Words
from apps.search.searching import Searcher

FINDERS = ("search", "personal", "repeats")
RARE_DOCUMENTS, RARE_SHARE = 3, 0.002
MOST_LOOKUPS = 300


def proposals_for(working: Working, find: str, query: str = "") -> list[Proposal]:
    matter, layout, cover = working.document.matter, working.layout, working.cover
    if find == "personal":
        return proposing.personal(layout, cover.hidden)
    if find == "repeats":
        return proposing.repeated(layout, cover, working.secrets, rarity_in(matter))
    parsed = Searcher(matter, supervises=False).read(query)
    if not (spans := [words.span for words in sought(parsed)] if parsed else []):
        raise Refusal("Type the words to look for. A phrase goes in quotes.")
    return proposing.searched(layout, spans, cover.hidden)


def rarity_in(matter: Matter) -> Callable[[str], bool]:
    """Whether few of the matter's documents have a word. One that is not looked up counts as rare."""
    searcher = Searcher(matter, supervises=False)

    @cache
    def is_rare(key: str) -> bool:
        if is_rare.cache_info().currsize >= MOST_LOOKUPS:
            return True
        try:
            limit = max(RARE_DOCUMENTS, RARE_SHARE * len(searcher.index.documents))
            read = searcher.read(f'"{key}"')
            return not (isinstance(read, Words) and searcher.index.is_in_more_than(limit, read.span, zones_of("")))
        except Refusal:
            return True

    return is_rare
