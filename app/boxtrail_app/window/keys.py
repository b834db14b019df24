"""Which keys do what: a key map, and the user's changes to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from PySide6.QtGui import QKeySequence

MAPS: dict[str, dict[str, str]] = {
    "CVAT": {},
    "A and D step": {"previous": "A Left", "next": "D Right"},
}
"""How each differs from the actions' own keys. The second is X-AnyLabeling's and DarkLabel's."""
IN_USE: dict[str, list[str]] = {}
"""By action. The window keeps it up to date, so that every hint names the right key."""


def key(action: str) -> str:
    """For a hint."""
    keys = IN_USE.get(action)
    return shown(keys[0]) if keys else "its menu entry"


def shown(name: str) -> str:
    return (
        QKeySequence(name)
        .toString(QKeySequence.SequenceFormat.NativeText)
        .replace("Return", "Enter")
    )


@dataclass(frozen=True)
class KeyMap:
    name: str = "CVAT"
    own: Mapping[str, str] = field(default_factory=dict)
    """The user's key for an action, or "" for none."""

    def keys(self, usual: Mapping[str, str]) -> dict[str, list[str]]:
        """By action. A key that the user gave to one action is taken from any other."""
        taken = {QKeySequence(name) for name in self.own.values()}
        found = {
            action: [name for name in names.split() if QKeySequence(name) not in taken]
            for action, names in {**usual, **MAPS[self.name]}.items()
        }
        return found | {a: [name] * bool(name) for a, name in self.own.items() if a in found}

    def with_key(self, action: str, name: str) -> "KeyMap":
        others = {other: "" if own == name else own for other, own in self.own.items()}
        return replace(self, own=others | {action: name})
