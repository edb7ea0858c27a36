"""What the Protocol tab and the dashboard say of each stage."""

from apps.documents.sets import stored_set
from apps.matters.core.rounding import between, chosen, counted, precisely
from apps.protocols.core.protocol import SIMILARITY, Stage, is_stable
from apps.protocols.state import State

LABELS = {
    Stage.CONTINUOUS: "Review",
    Stage.CONTROL: "Control set",
    Stage.SEEDS: "Seeds",
    Stage.TRAINING: "Training",
    Stage.FREEZE: "Freeze",
    Stage.CUT_OFF: "Cut-off",
    Stage.REVIEW: "Review",
    Stage.VALIDATION: "Validation",
}


def sentence_of(state: State) -> str:
    stage, round_, left = state.stage, state.open_round, len(state.to_read)
    if stage == Stage.CONTINUOUS:
        return "The model learns from every decision and the likeliest documents come first, until the review stops."
    if stage == Stage.CONTROL:
        return (
            "First comes a control set: a random sample that is coded blind, never trains the model, and measures it."
        )
    if round_:
        name = "The seed set" if not state.trained_rounds else f"Round {round_.number}"
        return f"{name} has {left:,} of its {len(round_.numbers):,} documents to read." if left else f"{name} is read."
    if stage == Stage.SEEDS:
        return "Choose the seeds: the first documents to learn from."
    if stage == Stage.TRAINING:
        return "Training goes on: choose the next round's documents."
    if stage == Stage.FREEZE:
        return f"{_why_ended(state)} Freeze the model."
    if state.overtaken:
        return "The request's meaning has changed since the model was frozen. Take up training again."
    if stage == Stage.CUT_OFF:
        return "The model is frozen. Pick the cut-off."
    if stage == Stage.REVIEW:
        return f"Of the documents that the cut-off sent to reviewers, {left:,} {'is' if left == 1 else 'are'} unread."
    if stage == Stage.VALIDATION:
        return f"Nothing is left to review{_accepted(state)}. Validate the result with an elusion test."
    return _finding(state)


def _why_ended(state: State) -> str:
    protocol = state.protocol
    if protocol.kind == SIMILARITY:
        return "The seeds are read."
    if is_stable(protocol, state.measures):
        rounds = "round" if protocol.patience == 1 else f"{protocol.patience} rounds"
        return f"Training is stable: F1 gained no more than {protocol.tolerance * 100:g} points in the last {rounds}."
    if state.at_limit:
        return f"Training has reached its limit of {protocol.rounds}, without being stable."
    return "No document is left to train on."


def _accepted(state: State) -> str:
    count = len(stored_set(state.cut.accepted_id)) if state.cut else 0
    return f", and {count:,} unread {'is' if count == 1 else 'are'} accepted as predicted" if count else ""


def _finding(state: State) -> str:
    sample, result, sought = state.elusion, state.validation, state.review.sought
    if not sample:
        return "Every document has been read, so nothing is left to validate."
    if not (result and result.recall):
        return f"The elusion test gives no recall: no {sought} document was read, or sampled among the accepted."
    what = "what was read and what was accepted as predicted" if result.accepted.documents else "the review"
    words = f"The recall of {what} is {precisely(result.recall.estimate)} ({between(result.recall)})"
    words += f", with {chosen(sample.confidence)} confidence, by {str(sample).lower()}."
    if result.precision:
        words += f" Of the accepted, {precisely(result.precision.estimate)} ({between(result.precision)}) are {sought}."
    if earlier := sum(each.kind == sample.kind and each.pk < sample.pk for each in state.samples):
        words += f" {earlier:,} other elusion test{' was' if earlier == 1 else 's were'} drawn before it."
    if later := len(state.uncoded - stored_set(sample.frame_id)):
        words += f" It does not cover {counted(later, 'uncoded document')} that came in later."
    return words
