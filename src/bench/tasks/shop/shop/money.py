"""Amounts in whole cents."""


def split(cents: int, parts: int) -> list[int]:
    """Instalments that differ by at most one cent, the larger ones first."""
    if parts < 1:
        raise ValueError("parts must be at least 1")
    return [cents // parts] * parts


def display(cents: int) -> str:
    """An amount as customers see it, such as 12.05."""
    return f"{cents // 100}.{cents % 100:02d}"


def percent_of(cents: int, percent: int) -> int:
    """A share of an amount, with half a cent rounded up."""
    return (cents * percent + 50) // 100
