"""Wording that messages, reports and the terminal share."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row"), counted(2, "class")
    ('1 row', '1,200 rows', '2 classes')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + ('es' if noun.endswith(('s', 'ch')) else 's')}"


def listed(phrases: list[str]) -> str:
    """Phrases as one. The last has a comma too, since each may have an "and" of its own.

    >>> listed(["12 irrelevant columns", "classes that differ in spread"])
    '12 irrelevant columns, and classes that differ in spread'
    """
    return ", and ".join([", ".join(phrases[:-1]), phrases[-1]]) if len(phrases) > 1 else "".join(phrases)
