import pytest

from apps.ingest.core.cleaning import cleaned


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="http://far.example/a.png" srcset="http://far.example/b.png 2x">',
        '<img src="//far.example/a.png"><img src="/far.example">',
        '<img src="data:image/svg+xml;base64,far.example">',
        '<a href="https://far.example/" ping="https://far.example/">',
        '<p style="background: url(http://far.example/a); cursor: url(//far.example/b)">',
        '<table background="http://far.example/a"><tr><td>',
        "<style>@import 'http://far.example/a.css';</style>",
        '<meta http-equiv="refresh" content="0;url=http://far.example"><base href="http://far.example">',
        '<svg><image href="http://far.example/a"/></svg><video poster="http://far.example/a"></video>',
        '<p onclick="far.example()"><script>far.example()</script>',
    ],
)
def test_nothing_is_left_that_runs_or_fetches(markup):
    assert "far.example" not in cleaned(f"{markup}Words")


def test_formatting_and_pictures_stay_and_nothing_is_hidden():
    markup = '<b style="color:red;display:none">Words</b><img src="data:image/png;base64,AAAA">'
    assert cleaned(markup) == markup.replace(";display:none", "")
