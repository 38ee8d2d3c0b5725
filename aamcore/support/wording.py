"""Phrases that messages share."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def and_more(first: str, count: int) -> str:
    """Names the first of `count` things."""
    return f"{first} and {count - 1:,} more" if count > 1 else first
