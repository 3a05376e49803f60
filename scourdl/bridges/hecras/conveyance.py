"""How the flow is shared across a section: by Manning's conveyance, as HEC-RAS shares it.

The water is cut into vertical strips with straight floors and ceilings, so that areas are exact.
HEC-RAS, Hydraulic Reference Manual, "Cross Section Subdivision for Conveyance Calculations" and
"Composite Manning's n for the Main Channel".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from scourdl.arrays import Array
from scourdl.bridges.hecras.model import CHANNEL, Block, CrossSection

STEEP_BANK = 5.0  # horizontal to one vertical; a steeper channel gets one composite roughness
FILM = 1e-6  # water that is shallower than this is the noise of arithmetic


@dataclass(frozen=True)
class Strips:
    """The water in a section. Elevations have two rows: each strip's left and right edge."""

    edges: Array  # the stations of the strips' left and right edges
    floor: Array  # of the moving water
    ceiling: Array  # the water surface, or the underside of a deck
    wet: Array  # the strips that hold water, be it still
    moving: Array  # and those that carry flow
    perimeter: Array
    roughness: Array
    part: Array  # LEFT, CHANNEL or RIGHT
    subdivision: Array  # a number that the strips of one conveyance share

    @cached_property
    def width(self) -> Array:
        """Each strip's width, or zero where it carries no flow."""
        return np.where(self.moving, self.edges[1] - self.edges[0], 0.0)

    @cached_property
    def depth(self) -> Array:
        """The depth of the moving water at each edge."""
        return np.where(self.moving, np.maximum(self.ceiling - self.floor, 0.0), 0.0)

    @cached_property
    def area(self) -> Array:
        return self.width * self.depth.mean(axis=0)

    @cached_property
    def conveyance(self) -> Array:
        """Each strip's part of A R^(2/3) / n, which is worked out for whole subdivisions."""
        area, perimeter = self._sum(self.area), self._sum(self.perimeter)
        roughness = ratio(self._sum(self.perimeter * self.roughness**1.5), perimeter) ** (2 / 3)
        whole = ratio(area * ratio(area, perimeter) ** (2 / 3), roughness)
        return whole * ratio(self._carried, self._sum(self._carried))

    def by_part(self, values: Array) -> Array:
        """Add up the strips of the left overbank, the channel and the right overbank."""
        return np.bincount(self.part, values, minlength=3)

    def between(self, left: float, right: float) -> Array:
        """Return the strips that lie between two stations."""
        return (self.edges[0] < right) & (self.edges[1] > left)

    def discharge(self, of_parts: Array) -> Array:
        """Share each part's discharge among its strips."""
        return self.conveyance * ratio(of_parts, self.by_part(self.conveyance))[self.part]

    def velocity(self, of_parts: Array) -> Array:
        """Return the velocity at each edge, which grows with the depth there as Manning's does."""
        scale = ratio(self.discharge(of_parts), self._carried)
        return scale * self.depth ** (2 / 3) / self.roughness

    @cached_property
    def _carried(self) -> Array:
        """The integral of depth^(5/3) / n across each strip, by Simpson's rule."""
        ends, middle = (self.depth ** (5 / 3)).sum(axis=0), self.depth.mean(axis=0) ** (5 / 3)
        return self.width * (ends + 4 * middle) / 6 / self.roughness

    def _sum(self, values: Array) -> Array:
        """Return the total of each strip's subdivision."""
        return np.bincount(self.subdivision, values)[self.subdivision]


def ratio(top: Array, bottom: Array) -> Array:
    """Divide, with zero where there is nothing to divide by."""
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1.0), 0.0)


def along(line: Array, edges: Array, beyond: float = -np.inf) -> Array:
    """Return a line's elevation at both edges of strips that have none of its points inside.

    >>> wall = np.array([[0.0, 5.0], [2.0, 5.0], [2.0, 1.0], [4.0, 3.0]])
    >>> along(wall, np.array([[0.0, 2.0, 4.0], [2.0, 3.0, 5.0]])).T.tolist()
    [[5.0, 5.0], [1.0, 2.0], [-inf, -inf]]
    """
    after = line[:, 0].searchsorted((edges[0] + edges[1]) / 2)
    on = (after > 0) & (after < len(line))
    (x0, z0), (x1, z1) = line[after[on] - 1].T, line[after[on]].T
    elevations = np.full(edges.shape, beyond)
    elevations[:, on] = z0 + (z1 - z0) * (edges[:, on] - x0) / (x1 - x0)
    return elevations


def highest(lines: Sequence[Array], edges: Array) -> Array:
    """Return the highest of some lines at both edges of each strip."""
    return np.max([along(line, edges) for line in lines], axis=0)


def cut(lines: Sequence[Array], stations: Sequence[float] = ()) -> Array:
    """Return the edges of strips across the first line, within which no two lines cross."""
    start, end = lines[0][[0, -1], 0]

    def edges_at(*cuts: Array) -> Array:
        unique = np.unique(np.clip(np.concatenate(cuts), start, end))
        return np.array([unique[:-1], unique[1:]])

    edges = edges_at(np.array(stations, float), *(line[:, 0] for line in lines))
    crossings = []
    for one, other in combinations([along(line, edges, np.nan) for line in lines], 2):
        left, right = one - other
        cross = left * right < 0
        share = left[cross] / (left[cross] - right[cross])
        crossings.append(edges[0, cross] + share * (edges[1, cross] - edges[0, cross]))
    return edges_at(edges.ravel(), *crossings)


def level(elevation: float, left: float, right: float) -> Array:
    """Return a horizontal line."""
    return np.array([[left, elevation], [right, elevation]])


def strips(
    section: CrossSection,
    water_surface: float,
    encroachments: tuple[float, float] = (-np.inf, np.inf),
    *,
    solids: Sequence[Array] = (),
    low_chord: Array | None = None,
    stations: Sequence[float] = (),
) -> Strips:
    """Cut the water in a section into strips.

    Parameters
    ----------
    section, water_surface, encroachments
        The section, and how high and how wide the water may stand in it.
    solids
        Lines below which there is no water, such as those of piers and sloping abutments.
    low_chord
        The underside of a deck. There is no water above it, or beyond its ends.
    stations
        Further places at which a strip is to end.
    """
    left, right = reach_of_water(section, water_surface, encroachments)
    floors = [section.ground, *solids, *_tops(section.obstructions, water_surface)]
    still = [b for b in section.ineffective if b.permanent or water_surface <= b.top]
    stagnant = _tops(still, water_surface)
    ceilings = [level(water_surface, *section.ground[[0, -1], 0])]
    if low_chord is not None:
        ceilings.append(low_chord)
    levees = [levee for levee in section.levees if levee]
    breaks = [*section.banks, *section.roughness[:, 0], *(levee.station for levee in levees)]
    edges = cut([*floors, *stagnant, *ceilings], [left, right, *breaks, *stations])

    middle = edges.mean(axis=0)
    bed, floor = highest(floors, edges), highest([*floors, *stagnant], edges)
    ceiling = np.min([along(line, edges) for line in ceilings], axis=0)
    wet = ((ceiling - bed).mean(axis=0) > FILM) & (middle > left) & (middle < right)
    moving = wet & ((ceiling - floor).mean(axis=0) > FILM)
    ceiling = np.where(wet, ceiling, bed)

    span = edges[1] - edges[0]
    covered = ceiling.mean(axis=0) < water_surface - FILM
    perimeter = np.hypot(span, floor[1] - floor[0]) + _walls(bed, ceiling)
    perimeter += np.where(covered, np.hypot(span, ceiling[1] - ceiling[0]), 0.0)

    part = np.searchsorted(section.banks, middle)
    segment = np.maximum(np.searchsorted(section.roughness[:, 0], middle) - 1, 0)
    # A new subdivision starts at each bank, change of roughness and stretch without flow.
    starts = (np.diff(segment) != 0) | ~moving[:-1]
    if not _channel_is_divided(section):
        starts &= part[1:] != CHANNEL
    starts |= np.diff(part) != 0
    return Strips(
        edges=edges,
        floor=floor,
        ceiling=ceiling,
        wet=wet,
        moving=moving,
        perimeter=np.where(moving, perimeter, 0.0),
        roughness=section.roughness[segment, 1],
        part=part,
        subdivision=np.append(0, np.cumsum(starts)),
    )


def reach_of_water(
    section: CrossSection, water_surface: float, encroachments: tuple[float, float]
) -> tuple[float, float]:
    """Return the stations at which encroachments, or levees that hold, stop the water."""
    left, right = encroachments
    left_levee, right_levee = section.levees
    if left_levee and water_surface <= left_levee.crest:
        left = max(left, left_levee.station)
    if right_levee and water_surface <= right_levee.crest:
        right = min(right, right_levee.station)
    return left, right


def _tops(blocks: Sequence[Block], water_surface: float) -> list[Array]:
    return [level(min(block.top, water_surface), block.left, block.right) for block in blocks]


def _walls(bed: Array, ceiling: Array) -> Array:
    """Return the height of each strip's two edges along which its water touches something solid.

    Still water is no wall, and the ends of a section are.
    """
    shared = np.minimum(ceiling[1, :-1], ceiling[0, 1:]) - np.maximum(bed[1, :-1], bed[0, 1:])
    open_edges = np.pad(np.maximum(shared, 0.0), 1)
    return np.maximum(ceiling - bed, 0.0).sum(axis=0) - open_edges[:-1] - open_edges[1:]


def _channel_is_divided(section: CrossSection) -> bool:
    """Return whether each roughness within the channel has a conveyance of its own."""
    left, right = section.banks
    changes = section.roughness[:, 0]
    changes = changes[(changes > left) & (changes < right)]
    if not len(changes):
        return False
    sides = np.array([[left, changes[0]], [changes[-1], right]])
    rise = np.abs(np.diff(np.interp(sides, *section.ground.T)))
    return bool((np.diff(sides) >= STEEP_BANK * rise).all())
