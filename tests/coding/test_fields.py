import pytest

PAGES, API = "/matters/acme/fields/", "/api/v1/matters/acme/fields/"


def test_a_matter_starts_with_the_standard_fields(api_as, reviewer):
    names = [field["name"] for field in api_as(reviewer).get(API).json()["results"]]
    assert names == ["Responsive", "Privilege", "Basis", "Confidentiality", "Hot", "Notes"]


def test_a_field_defined_on_the_page_is_required_on_its_condition(review, pages_as, supervisor, desk):
    typed = {"name": "Issues", "kind": "choices", "choices": "Cost\r\n\r\n Safety ", "required": "condition"}
    answer = pages_as(supervisor).post(
        PAGES + "new/", {**typed, "condition": f"[{review.field_id}, true]"}, follow=True
    )
    assert "When Responsive is Yes" in answer.text
    sam = desk(supervisor)
    sam.decide("lunch0", False)
    assert sam.decide("pipe0", True, status=400)["detail"] == "Issues is required when Responsive is Yes."
    sam.decide("pipe0", True, values={"Issues": ["Safety", "Cost"]})
    assert sam.coding("pipe0")["values"]["Issues"] == ["Cost", "Safety"]


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ({"name": "hot", "kind": "yes_no"}, "already"),
        ({"name": "Type", "kind": "choice"}, "from 1 to 200"),
        ({"name": "Type", "kind": "choice", "choices": ["a", "A"]}, "same name"),
        ({"name": "Type", "kind": "choices", "choices": ["a;b"]}, "semicolon"),
    ],
)
def test_a_bad_definition_is_refused(api_as, supervisor, definition, cause):
    assert cause in api_as(supervisor).post(API, definition).json()["detail"]


def test_what_is_in_use_cannot_be_taken_away(matter, review, desk, supervisor):
    sam = desk(supervisor)
    sam.decide("pipe0", values={"Confidentiality": "Confidential"})
    levels = f"{API}{matter.fields.get(name='Confidentiality').pk}/"
    assert "in use" in sam.client.patch(levels, {"choices": ["None"]}).json()["detail"]
    assert "kind" in sam.client.patch(levels, {"kind": "text"}).json()["detail"]
    assert "Leaks" in sam.client.patch(f"{API}{review.field_id}/", {"retired": True}).json()["detail"]
    assert sam.client.patch(levels, {"choices": ["Confidential", "Secret"]}).status_code == 200


def test_a_retired_field_leaves_the_panel_and_keeps_its_values(matter, review, desk, supervisor, pages_as):
    sam, screen = desk(supervisor), f"/matters/acme/reviews/{review.pk}/code/"
    sam.decide("pipe0", values={"Hot": True})
    assert ">Hot<" in pages_as(supervisor).get(screen).text
    sam.client.patch(f"{API}{matter.fields.get(name='Hot').pk}/", {"retired": True})
    assert ">Hot<" not in pages_as(supervisor).get(screen).text
    assert sam.coding("pipe0")["values"]["Hot"] is True
