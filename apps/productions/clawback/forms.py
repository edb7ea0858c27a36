from django import forms


class ClawbackForm(forms.Form):
    documents = forms.CharField(
        widget=forms.Textarea({"rows": 4, "placeholder": "ABC0000123\nABC0000200 to ABC0000214"}),
        help_text="Our Bates numbers or ranges, numbers that guests see, or ids. Any page names its whole document.",
    )
    reason = forms.CharField(
        widget=forms.Textarea({"rows": 2}), max_length=4000, help_text="For our own record. It never goes out."
    )


class SequestrationForm(forms.Form):
    documents = forms.CharField(
        widget=forms.Textarea({"rows": 4, "placeholder": "DEF0000123\nDEF0000200 to DEF0000214"}),
        help_text="Their Bates numbers or ranges, or ids. Any page names its whole document.",
    )
    claimant = forms.CharField(label="Claimed by", max_length=200)
    notice = forms.CharField(
        label="Their notice",
        widget=forms.Textarea({"rows": 2}),
        max_length=4000,
        required=False,
        help_text="Its date and the privilege claimed. Quote nothing from the documents.",
    )
