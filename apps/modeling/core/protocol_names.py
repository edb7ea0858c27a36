"""The protocols that a review may follow. The `protocols` app runs them."""

CAL, SAL, SPL, SIMILARITY = "cal", "sal", "spl", "similarity"
NAMES = {
    CAL: "Continuous active learning (CAL)",
    SAL: "Simple active learning (SAL)",
    SPL: "Simple passive learning (SPL)",
    SIMILARITY: "Similarity to seeds",
}
