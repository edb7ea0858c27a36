"""The registry of rankings: orders in which a review's queue can be served, in place of the model's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ranking:
    function: str
    label: str
    choices: str


RANKINGS: dict[str, Ranking] = {}


def register_ranking(kind: str, function: str, *, label: str = "", choices: str = "") -> None:
    """`function` is the dotted path of `function(searcher, argument)`, where the argument is text.

    It returns float32 scores by number: the highest is served first, and -inf is not in the queue. It raises a Refusal
    if it cannot use the argument. `choices` is the dotted path of `function(matter)`, which gives the pairs of argument
    and name that a form offers.

    A ranking is made when a review takes it and after each load. Whoever changes what an argument stands for calls
    `apps.modeling.orders.refresh_orders(matter)`.
    """
    RANKINGS[kind] = Ranking(function, label or kind.capitalize(), choices)
