"""Prices, in cents."""


def total(prices: list[int], discount_pct: int = 0) -> int:
    full = sum(prices)
    return full - full * discount_pct // 100
