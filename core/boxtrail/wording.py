"""Small pieces of messages."""


def counted(count: int, thing: str) -> str:
    """Such as "1 box" or "3 boxes"."""
    return f"{count} {thing}" + ("" if count == 1 else "es" if thing.endswith("x") else "s")
