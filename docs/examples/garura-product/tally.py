"""Splitting bills to the cent."""


def split(cents: int, people: int) -> list[int]:
    """Shares that add up to `cents`. The first people pay the odd cents."""
    if people < 1:
        raise ValueError("a bill needs at least one person to pay it")
    share, odd = divmod(cents, people)
    return [share + 1] * odd + [share] * (people - odd)
