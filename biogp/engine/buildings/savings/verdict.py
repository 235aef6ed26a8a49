"""What a saving comes to, in a sentence or two that a client can read."""

from biogp.engine.common.problems import figure

TYPICALLY = "In a typical year,"


def amount(value: float, unit: str | None = None) -> str:
    """Whole numbers where there are three digits or more, as the tables have them."""
    number = f"{value:,.0f}" if abs(value) >= 100 else figure(value)
    return f"{number} {unit}" if unit else number


def in_words(
    avoided: float,
    fraction: float | None,
    span: tuple[float, float],
    confidence: float,
    unit: str | None,
    is_typical: bool,
) -> str:
    """Nothing was measured in a typical year, so its verdict says what would be."""
    low, high = span
    size, level = amount(abs(avoided), unit), f"{100 * confidence:g}%"
    share = "" if fraction is None else f" ({abs(fraction):.1%})"
    if low > 0:
        lead = f"{TYPICALLY} the saving would be" if is_typical else "The saving is"
        return (
            f"{lead} {size}{share} against the baseline. "
            f"With {level} confidence, it lies between {amount(low)} and {amount(high, unit)}."
        )
    if high < 0:
        lead = f"{TYPICALLY} use would rise" if is_typical else "Use rose"
        return (
            f"{lead} by {size}{share} against the baseline. With {level} confidence, "
            f"the rise lies between {amount(-high)} and {amount(-low, unit)}."
        )
    lead = f"{TYPICALLY} use would be" if is_typical else "Use was"
    side = "below" if avoided >= 0 else "above"
    return (
        f"The result cannot be told from no change. {lead} {size}{share} {side} the baseline, "
        f"but the {level} range runs from a rise of {amount(abs(low), unit)} "
        f"to a saving of {amount(high, unit)}."
    )
