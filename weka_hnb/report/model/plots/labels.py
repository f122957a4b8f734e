"""Users' names and labels, made fit for an axis."""

_LONGEST = 34


def axis_label(text: str) -> str:
    """On one line, and cut in the middle, since long names tend to differ at their ends."""
    text = "".join(each if each.isprintable() else " " for each in text)
    half = _LONGEST // 2
    return text if len(text) <= _LONGEST else f"{text[:half]}…{text[1 - half :]}"
