from django import forms

from apps.reports import missed
from apps.validation.fields import Count, Percentage


class MissedForm(forms.Form):
    found = Count(label="Relevant documents found", required=False, min_value=1, max_value=missed.MOST_FOUND)
    recall = Percentage(label="Recall, %", required=False, min_value=missed.LEAST_RECALL * 100, max_value=100)
    confidence = Percentage(
        label="Confidence, %",
        required=False,
        min_value=round(missed.LEAST_CONFIDENCE * 100),
        max_value=round(missed.MOST_CONFIDENCE * 100, 2),
    )
    topics = Count(label="Topics that you suppose there are", required=False, min_value=1, max_value=missed.MOST_TOPICS)
