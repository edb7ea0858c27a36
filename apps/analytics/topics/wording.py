"""The check by topics, in sentences."""

from typing import Any

from apps.matters.core.rounding import counted

CAN_SHOW = (
    "It can show that the review has passed over a subject: a relevant document, drawn at random, has a topic that "
    "none of those found has. Read that document before concluding anything."
)
CANNOT_SHOW = (
    "It cannot show that nothing new was missed. A topic is a pattern of words, not a fact or a legal issue, and a "
    "decisive document may share its topics with a hundred dull ones. A rare subject gets no topic of its own, a "
    "sample holds few of the missed documents, and one stray find is enough to cover a topic. The curve also levels "
    "off when a ranking keeps finding more of the same. None of this is a measure of recall."
)
CROWDED = 0.9


def curve_sentence(data: dict[str, Any]) -> str:
    found, seen, topics = data["found"], data["seen"], data["topics"]
    if not found:
        return "No relevant document has been found, other than by sampling."
    have = "has" if found == 1 else "have"
    said = f"The {counted(found, 'relevant document')} found {have} {seen} of the matter's {counted(topics, 'topic')}."
    if seen and found > 1:
        said += f" The last new one came with document {data['last_new']:,} of {found:,}."
    if seen and seen >= CROWDED * topics:
        said += " That leaves a miss little room to differ, so more topics would make a sharper check."
    return said


def comparison_sentence(data: dict[str, Any]) -> str:
    misses, novel = data["misses"], data["novel"]
    if not data["samples"]:
        return "There is nothing to compare yet: that takes a finished elusion test or audit, or coded random draws."
    if not misses:
        return "The samples turned up no relevant document, so they tell nothing of the topics of those missed."
    lacking = sum(not row["found"] for row in data["lacking"])
    said = f"Of {counted(misses, 'relevant document')} that sampling turned up, "
    if novel:
        said += f"{novel:,} {'has' if novel == 1 else 'have'} a topic that the documents found otherwise lack"
        said += f" ({counted(lacking, 'topic')} in all). If they were like those found, about "
        said += f"{data['novel_by_chance']:,.1f} would."
    else:
        said += "none has a topic that the documents found otherwise lack."
    if since := len(data["lacking"]) - lacking:
        said += f" {counted(since, 'topic')} that had been lacking when a sample was drawn "
        said += f"{'has' if since == 1 else 'have'} been found since."
    if without := data["misses_without_topic"]:
        said += f" {without:,} could not be compared, having none of the topics' words."
    return said
