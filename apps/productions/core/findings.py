"""The rules of the check before producing, and what each finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pyroaring import BitMap

from apps.matters.core.rounding import counted

Causes = dict[int, BitMap]  # By a document's number, the documents that are the reason for a finding.


class Rule(NamedTuple):
    title: str
    trouble: str  # Follows "3 documents".
    remedy: str
    overridable: bool = True


_CARRIER = "Code each Withhold, or redact the passage. If the text is not privileged, change its source's coding."

# The gravest first.
RULES = {
    "barred": Rule(
        "Sequestered or clawed back",
        "would go out though clawed back, sequestered or withdrawn.",
        "Leave them out of the search. This cannot be overridden.",
        overridable=False,
    ),
    "privileged": Rule(
        "Coded privileged",
        "coded privileged would go out neither redacted nor as a slip sheet.",
        "Run the check again, which plans a slip sheet or redacted pages for each, or correct the coding.",
    ),
    "unredacted": Rule(
        "Coded Redact, with no redaction",
        "coded Redact would go out with no redaction for privilege.",
        "Redact each, or code it Withhold.",
    ),
    "redactions-ignored": Rule(
        "Redacted, but going out whole",
        "with redactions would go out as a native or as unredacted pages.",
        "Run the check again, which plans the redacted copy of each.",
    ),
    "stale": Rule(
        "Redactions out of date",
        "changed after being redacted, so the redactions may cover the wrong places.",
        "Open each one's redactions, and confirm them or make them again. This cannot be overridden.",
        overridable=False,
    ),
    "unfinished": Rule(
        "Redactions not finished",
        "would go out with redactions that nobody has marked as finished.",
        "Open each one's redactions, complete them and choose Mark as finished. This cannot be overridden.",
        overridable=False,
    ),
    "still-showing": Rule(
        "Redacted words still showing",
        "would show, in another place, words that are redacted.",
        "Open each one's redactions, search for the words and redact the other places too.",
    ),
    "duplicate": Rule(
        "Duplicates of withheld or redacted documents",
        "would disclose the very file or text that is withheld or redacted in another.",
        "Code and redact each as its duplicate is, or change the duplicate's coding.",
    ),
    "carrier": Rule(
        "Withheld or redacted text in other documents",
        "would show text that is withheld or redacted in another, as a near-duplicate, a later message or an extract.",
        _CARRIER,
    ),
    "redacted-carrier": Rule(
        "Redactions that leave withheld text showing",
        "would show, despite redactions, text that is withheld or redacted in another.",
        "Redact that passage too, or code the document Withhold.",
    ),
    "shared-quotation": Rule(
        "The same quotation as a withheld message",
        "would show a quotation that a withheld message also has, and whose original nobody has passed.",
        "Read the quotation and decide each at second level, or code the original if it is in the matter.",
    ),
    "native-parent": Rule(
        "Natives that hold a withheld attachment",
        "would go out as a native, with a withheld or redacted attachment inside.",
        "Produce that type of file as images, or code the parent Withhold.",
    ),
    "embedded": Rule(
        "Pages that show a withheld object",
        "would go out as pages, which may show an embedded object or inline picture that is withheld or redacted.",
        "Code the parent Withhold, or look at its pages and override: a redacted one needs a box over the object, "
        "and any other is set from its text alone.",
    ),
    "names-withheld": Rule(
        "The name of a withheld attachment",
        "would show the file name of an attachment that is withheld or redacted in the same family or thread.",
        "Redact the name in each, or override if it tells nothing.",
    ),
    "child": Rule(
        "Parts of withheld documents",
        "would go out though attached to a withheld document, or embedded in a withheld or redacted one.",
        "Open each and code its own Privilege: Withhold or Redact, or None if it stands on its own.",
    ),
    "screen": Rule(
        "Screen hits not cleared",
        "hit by the privilege screen would go out uncleared at second level, or flagged again since.",
        "Decide each in the privilege queue.",
    ),
    "unread": Rule(
        "Family members that nobody has read",
        "would go out with a family, unread. A bulk or propagated decision is not a reading.",
        "Open and code each.",
    ),
    "unanalysed": Rule(
        "Analyses missing or behind",
        "going out or withheld cannot be compared in full, as the analysis of threads or near-duplicates is behind.",
        "Wait for the analyses, or run them from the Analyses page or with the command analyze. Then check again.",
    ),
    "no-libreoffice": Rule("LibreOffice is missing", "cannot be imaged on this server.", "Install it."),
    "no-tesseract": Rule("Tesseract is missing", "cannot be imaged with text on this server.", "Install it."),
    "no-font": Rule("A font is missing", "cannot be imaged faithfully on this server.", "Install one."),
}


@dataclass(frozen=True)
class Finding:
    rule: str
    documents: BitMap
    # For some of them, the documents that are the reason, such as the withheld one whose text each carries.
    causes: Mapping[int, BitMap] = field(default_factory=dict)
    detail: str = ""
    advice: str = ""  # A better remedy than its rule's.

    @property
    def title(self) -> str:
        return RULES[self.rule].title

    @property
    def sentence(self) -> str:
        count = len(self.documents)
        return f"{counted(count, 'document')} {RULES[self.rule].trouble} {self.detail}".strip()

    @property
    def remedy(self) -> str:
        return self.advice or RULES[self.rule].remedy

    @property
    def overridable(self) -> bool:
        return RULES[self.rule].overridable

    @property
    def sources(self) -> BitMap:
        return BitMap().union(*self.causes.values())

    def beyond(self, documents: BitMap, sources: BitMap) -> "Finding":
        """What is left once these documents are excused, as far as these sources are the reason."""
        left = self.documents - documents
        left.update(number for number, causes in self.causes.items() if not causes.issubset(sources))
        return replace(self, documents=left, causes={n: causes for n, causes in self.causes.items() if n in left})
