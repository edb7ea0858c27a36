from django.dispatch import Signal

# Both have `write` and `numbers`, a few hundred at most. The first only asks: a receiver that objects raises a
# Refusal, and changes nothing. After the second, receivers drop what they hold about those documents.
documents_withdrawing = Signal()
documents_withdrawn = Signal()

# Sent inside the write that changed a document's text or subject, with `write` and `number`.
document_reworded = Signal()

# Sent inside the write that added documents, once their copies and pages are there too, with `write` and `numbers`.
documents_arrived = Signal()
