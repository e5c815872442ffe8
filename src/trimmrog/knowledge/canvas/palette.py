"""The colours of a picture. A hue marks a group; grey marks what is outside the repository."""

from dataclasses import dataclass

HUES = {
    "blue": "#3b6fb6",
    "green": "#2f8562",
    "amber": "#b0721a",
    "violet": "#7a5bb5",
    "rose": "#b8506b",
    "teal": "#23829a",
    "olive": "#74802a",
    "slate": "#56657a",
    "grey": "#7c828a",
}
GROUP_HUES = ("blue", "green", "amber", "violet", "rose", "teal", "olive")


@dataclass(frozen=True, slots=True)
class Theme:
    paper: str
    ink: str
    soft_ink: str
    lift: float  # how far a hue moves towards the ink, to stand out from this paper

    def colour(self, role: str, hue: str = "slate") -> str:
        base = _mix(HUES[hue], self.ink, self.lift)
        return {
            "paper": self.paper,
            "ink": self.ink,
            "note": self.soft_ink,
            "heading": _mix(base, self.ink, 0.3),
            "border": base,
            "arrow": _mix(_mix(base, self.soft_ink, 0.35), self.paper, 0.15),
            "rim": _mix(self.paper, base, 0.3),
            "box": _mix(self.paper, base, 0.16),
            "frame": _mix(self.paper, base, 0.05),
        }[role]


LIGHT = Theme(paper="#ffffff", ink="#1c2430", soft_ink="#515c6b", lift=0)
DARK = Theme(paper="#14181f", ink="#e9edf3", soft_ink="#aab4c2", lift=0.3)


def _mix(start: str, end: str, share: float) -> str:
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
