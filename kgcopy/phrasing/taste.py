"""What a writer adds to composing: more wordings, a liking for some of them, and an order for the facts."""

from kgcopy.phrasing.points import DESIGN, FIGURE, FUNCTION, GOODS, MATERIAL, USE, Point

PLACES = {DESIGN: 0.35, MATERIAL: 0.4, FIGURE: 0.4, FUNCTION: 0.45, GOODS: 0.5, USE: 1.0}


class Taste:
    """The taste of no writer at all, for one product."""

    def passages(self, point: Point) -> list[str]:
        """Return what experts have said that this fact means for such goods."""
        return []

    def liking(self, point: Point, wording: str) -> float:
        """Return how well the wording suits this fact of this product, from about -1 to 1."""
        return 0.0

    def place(self, point: Point) -> float:
        """Return how far into the copy the fact belongs, from 0 to 1."""
        return PLACES[point.role]
