class Refusal(Exception):
    """Something that a person asked for cannot be done. The message tells them why, in one line.

    Pages show it, the API answers 400 with it, and commands print it and exit 1.
    """


class Conflict(Refusal):
    """A refusal caused by what has happened since the caller last looked; the API answers 409."""


class Unavailable(Refusal):
    """A refusal that passes by itself. The API answers 503, and a worker tries the job again."""


class Damaged(Exception):
    """A derived file cannot be read. The cure is to make it again, which `mending` sees to."""
