import pytest


def test_the_calculator_starts_from_the_reviews_figures(review, desk, supervisor, pages_as):
    sam, pages, page = desk(supervisor), pages_as(supervisor), f"{review.get_absolute_url()}missed/"
    assert "Nothing has been found yet" in pages.get(page).text
    assert "found nothing yet" in sam.client.get(f"{sam.url}missed/").json()["detail"]
    for n in range(4):
        sam.decide(f"pipe{n}")
    own = sam.get("missed/")
    assert (own["found"], own["recall"], own["basis"], own["result"]["missed"]) == (4, 0.8, "target", pytest.approx(1))
    for said in ("is only supposed here", "which a ranked review&#x27;s are not", "52.71%", "2.636%", "<strong>519<"):
        assert said in pages.get(page).text

    typed = pages.get(page, {"found": "50,000", "recall": "70 %", "confidence": ""}).text
    assert ("0.006%" in typed, "<strong>3.615%" in typed, "only supposed" in typed) == (True, True, False)
    table = sam.client.get(f"{sam.url}missed.csv", {"found": 100, "recall": 0.5}).getvalue().decode()
    assert '"100","0.95","0.5",' in table
    assert "ranked review" in table

    for wrong in ({"recall": "0"}, {"recall": "nan"}, {"found": "-1"}, {"confidence": "100"}, {"topics": "9" * 9}):
        assert "cannot be used" in pages.get(page, wrong).text
        assert list(sam.client.get(f"{sam.url}missed/", wrong).json()) == list(wrong)
