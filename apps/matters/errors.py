class Refusal(Exception):
    """Something that a person asked for cannot be done. The message tells them why, in one line.

    Pages show it, the API answers 400 with it, and commands print it and exit 1.
    """


class Conflict(Refusal):
    """A refusal caused by what has happened since the caller last looked; the API answers 409."""
