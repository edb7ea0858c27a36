from django.dispatch import Signal

# Sent inside the write, with `write` and `codings`: the values now in force for all that was decided.
# `more_to_come` is true for a chunk of a long job, which calls for a round itself when it ends.
decisions_recorded = Signal()

# Sent inside the write, with `field`. A receiver that depends on the field raises a Refusal.
field_retiring = Signal()
