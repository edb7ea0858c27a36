from django.dispatch import Signal

# Both are sent inside the write, with `write`; the second also with `user`.
matter_created = Signal()
member_removed = Signal()

# Sent inside a write to each of their matters, with `write` and `user`. They remain a member.
user_deactivated = Signal()

# Sent every few seconds by workers, with `queue`: receivers send again whatever work has lapsed.
sweep = Signal()

# Sent once by a starting worker, with `queue`: receivers load what their first task would wait for.
worker_starting = Signal()

# Sent once by each web process, before it answers: receivers read what its first requests would wait for.
web_starting = Signal()

# Sent by a worker that hears nothing from the broker, with `queue`: receivers return (task name, argument) pairs.
owed_work = Signal()
