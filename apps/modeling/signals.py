from django.dispatch import Signal

# With `round_`, before it is published. Sent only for a review whose protocol has options.
round_trained = Signal()

# With `matter`, once its features have been made again under another text preparation.
features_switched = Signal()

# Sent with `matter`, when damaged features have been made again. They are of a new lineage.
features_mended = Signal()
