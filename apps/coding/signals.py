from django.dispatch import Signal

# Sent inside the write, with `write` and `codings`: the values now in force for all that was decided.
decisions_recorded = Signal()

# Sent inside the write, with `field`. A receiver that depends on the field raises a Refusal.
field_retiring = Signal()
