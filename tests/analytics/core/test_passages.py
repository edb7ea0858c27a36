from apps.analytics.core.passages import shared_passages

ADVICE, FOOTER = "We should settle the claim before the hearing", "To reply to our administrator, write to postmaster"


def test_shared_passages_are_found_in_any_order_case_and_wrapping():
    right = f"Hi {FOOTER.upper()}. Soup.\n> We should settle the\n> claim before the hearing. Golf! {FOOTER.upper()}"
    assert shared_passages(f"{ADVICE}. Call me. {FOOTER}", right) == [
        FOOTER.upper(),
        "We should settle the > claim before the hearing",
    ]


def test_six_words_are_chance():
    assert shared_passages(ADVICE, "They should settle the claim before the trial") == []
    assert shared_passages("", ADVICE) == shared_passages(ADVICE, "") == []


def test_each_character_of_a_script_without_spaces_is_a_word():
    assert shared_passages("甲：我们应该在听证会前和解", "乙说我们应该在听证会前吃饭") == ["我们应该在听证会前"]
