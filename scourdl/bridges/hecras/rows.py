"""The rows that a bridge gives a table of bridges, in the plan's own units.

Where HEC-RAS's own scour module takes a value, it comes from the same place here.
"""

from typing import Any

import numpy as np

from scourdl.arrays import Array
from scourdl.bridges.columns import DRY, ZONE
from scourdl.bridges.hecras.approach import Approach
from scourdl.bridges.hecras.conveyance import Strips, along, ratio, strips
from scourdl.bridges.hecras.model import CHANNEL, LEFT, RIGHT, Bridge, CrossSection, Pier
from scourdl.bridges.hecras.opening import Foundation, has_deck, opening, under_chord
from scourdl.hydraulics.flow import GRAVITY
from scourdl.units import Units

ZONES = ("Left overbank", "Main channel", "Right overbank")
SHALLOWEST = 0.01  # m; a foundation in less water than this is dry
TRICKLE = 0.001  # an overbank with a smaller share of the flow is dry
LIVE_BED_SHARE = 0.75  # of the floodplain; an embankment that blocks so much is in condition A
FAR_SET_BACK = 5.0  # channel depths between a toe and its bank
TOLERANCE = 0.02  # a greater difference from HEC-RAS's own figures is reported
NO_TOE = (
    "it stands above the water and yet blocks flow, as where a spill slope is drawn in the ground "
    "points. Enter it as a sloping abutment, type in its row, or make its kind dry"
)

Row = dict[str, Any]


class Flood:
    """One bridge in one profile."""

    def __init__(
        self,
        bridge: Bridge,
        foundations: list[Foundation],
        approach: Approach,
        profile: int,
        units: Units,
    ) -> None:
        self.bridge, self.foundations, self.approach = bridge, foundations, approach
        self.profile, self.units = profile, units
        self.at_face = bridge.upstream.results[profile]
        self.at_approach = approach.section.results[profile]
        self.opening = opening(bridge, profile, units.value(GRAVITY, "acceleration"))
        ends = [station for foundation in foundations for station in foundation.span]
        self.face = self._strips(bridge.upstream, ends)
        self.flooded = self._strips(bridge.inside, ends)  # as if the bridge were not there
        self.hidden = [toe.name for toe in foundations if self._toe_is_hidden(toe)]

    def rows(self) -> list[Row]:
        """Return the rows of the zones, and then of the foundations from left to right."""
        founded = [self._foundation(foundation) for foundation in self.foundations]
        occupied = {row.get("zone") for row in founded}
        flowing = self.opening.discharge > TRICKLE * self.opening.total
        parts = [part for part, name in enumerate(ZONES) if flowing[part] or name in occupied]
        return [*map(self._zone, parts), *founded]

    def warnings(self) -> list[str]:
        """What the engineer should check before relying on these rows."""
        texts = []
        arriving, passing = self.at_approach.discharge.sum(), self.at_face.discharge.sum()
        if abs(arriving - passing) > TOLERANCE * passing:
            texts.append(
                f"the approach section carries {self._flow(arriving)} and the bridge "
                f"{self._flow(passing)}, so flow joins or leaves between them"
            )
        for section in dict.fromkeys([self.approach.section, self.bridge.upstream]):
            if (error := self._mismatch(section)) > TOLERANCE:
                texts.append(
                    f"the geometry of section {section.name} gives areas or flows that differ from "
                    f"HEC-RAS's by {error:.0%} of the whole, as ice, a lid or a skew can make them"
                )
        return texts + [
            f"the {toe.lower()} has its flow left blank: {NO_TOE}" for toe in self.hidden
        ]

    def _mismatch(self, section: CrossSection) -> float:
        results, flow = section.results[self.profile], self._strips(section)
        conveyance = flow.by_part(flow.conveyance)
        their_shares = ratio(results.discharge, results.discharge.sum())
        shares = ratio(conveyance, conveyance.sum()) - their_shares
        areas = ratio(flow.by_part(flow.area) - results.area, results.area.sum())
        return float(np.abs([shares, areas]).max())

    def _zone(self, part: int) -> Row:
        inside, deck = self.opening, self._deck(part)
        section, reason = self.approach
        # HEC-18's pressure flow needs an approach that is deeper than the water above the chord.
        drowned = deck["water_surface"] - deck.get("low_chord", np.inf)
        too_shallow = self._means(part)["flow_depth"] <= drowned + self.units.value(SHALLOWEST)
        if self._fed(part) and not too_shallow:
            upstream = self._means(part) | {
                "upstream_width": self.at_approach.width[part],
                "upstream_discharge": self.at_approach.discharge[part],
                "energy_slope": self.at_approach.energy_slope or np.nan,
            }
            source = [f"means at the approach section {section.name}, {reason}"]
        else:
            depth = self.at_face.water_surface - inside.mean(inside.strips.floor, part)
            upstream = {
                "flow_depth": depth,
                "velocity": inside.discharge[part] / (inside.width[part] * depth),
                "upstream_width": inside.width[part],
                "upstream_discharge": inside.discharge[part],
                "regime": "clear_water",
            }
            state = "too shallow for pressure flow" if self._fed(part) else "dry"
            source = [
                f"{state} at the approach section {section.name}, so the opening's own flow stands "
                "in, as clear water"
            ]
        source.append(
            f"opening by conveyance, with the water at {self._length(inside.water_level)}"
        )
        if inside.over_road:
            method = "the weir equation" if inside.by_weir else "conveyance"
            source.append(f"{self._flow(inside.over_road)} passes over the road, by {method}")
        if self.bridge.deck_skew:
            source.append(f"width reduced for the deck's skew of {self.bridge.deck_skew:g}°")
        return {
            "element": ZONES[part],
            "kind": ZONE,
            "zone": ZONES[part],
            **upstream,
            "contracted_width": inside.width[part],
            "opening_discharge": inside.discharge[part],
            "opening_depth": inside.depth[part],
            **deck,
            "source": source,
        }

    def _deck(self, part: int) -> Row:
        """A deck that is under water anywhere in a zone puts the whole zone in pressure flow."""
        inside, surface = self.opening, self.at_face.water_surface
        if not has_deck(self.bridge):
            return {"water_surface": surface}
        chord = along(self.bridge.low_chord, inside.strips.edges)
        top = np.maximum(along(self.bridge.road.crest, inside.strips.edges), chord)
        low_chord = chord[:, inside.strips.moving & (inside.strips.part == part)].min()
        if low_chord < surface:
            low_chord = inside.mean(np.minimum(chord, surface), part)
        deck = inside.mean(top, part)
        return {
            "water_surface": surface,
            "low_chord": low_chord,
            "deck_elevation": deck if deck > low_chord else np.nan,
        }

    def _reached(self, foundation: Foundation) -> bool:
        depth = self.at_face.water_surface - foundation.bed
        wet = self.flooded.wet[self.flooded.between(*foundation.span)].any()
        return bool(wet and depth >= self.units.value(SHALLOWEST))

    def _toe_is_hidden(self, foundation: Foundation) -> bool:
        """Return whether an abutment seems dry, though its embankment blocks a part of the flow."""
        if foundation.pier or self._reached(foundation):
            return False
        return bool(self._blocked(foundation)[2] > TRICKLE * self.at_approach.discharge.sum())

    def _blocked(self, abutment: Foundation) -> tuple[float, float, float]:
        """Return the width, area and discharge that an embankment blocks at the approach."""
        toe = self._projected(abutment)
        flow = self._strips(self.approach.section, [toe])
        behind = _behind(flow, toe, abutment.side)
        discharge = flow.discharge(self.at_approach.discharge)
        return flow.width[behind].sum(), flow.area[behind].sum(), discharge[behind].sum()

    def _foundation(self, foundation: Foundation) -> Row:
        row = place(foundation)
        if foundation.name in self.hidden:
            return row | {"zone": ZONES[CHANNEL], "source": [f"its flow is left blank: {NO_TOE}"]}
        if not self._reached(foundation):
            return row | {"kind": DRY, "source": ["the water does not reach it"]}
        depth = self.at_face.water_surface - foundation.bed
        inside = self.opening
        part = (
            foundation.part if inside.discharge[foundation.part] else int(inside.discharge.argmax())
        )
        velocities = self.face.velocity(self.at_face.discharge)
        velocity = velocities[:, self.face.between(*foundation.span)].max(initial=0.0)
        local = f"local flow at section {self.bridge.upstream.name}"
        if not velocity:
            velocity = inside.discharge[part] / inside.area[part]
            local = "the water upstream is still, so the velocity is its zone's mean in the opening"
        row |= {"zone": ZONES[part]}
        if foundation.pier:
            cells = self._pier(foundation, foundation.pier)
            row |= {"flow_depth": depth, "velocity": velocity}
        else:
            cells = self._abutment(foundation, part)
            row |= {"toe_depth": depth, "toe_velocity": velocity}
            local = f"at the toe, {local}"
        return row | cells | {"source": [local, *cells["source"]]}

    def _pier(self, foundation: Foundation, pier: Pier) -> Row:
        top = max(
            under_chord(self.bridge, pier.station, self.at_face.water_surface), foundation.bed
        )
        width = pier.greatest_width(foundation.bed, top)
        row, source = {"pier_width": width}, []
        if foundation.from_deck:
            source.append("the solid stretch between two spans is taken for a pier")
        if width > (1 + TOLERANCE) * pier.mean_width(foundation.bed, top):
            source.append("its width varies, and the greatest in the water is taken")
        if pier.outline[pier.outline[:, 1] < foundation.bed, 0].max(initial=0) > 1.5 * width:
            source.append("it is wider below the bed, so describe any footing as a complex_pier")
        if self.bridge.pier_skew:
            row["angle"] = self.bridge.pier_skew
            source.append("the angle is the piers' skew")
        if pier.debris:
            row["debris_width"], row["debris_thickness"] = pier.debris
            source.append("debris as in the model")
        return row | {"source": source}

    def _abutment(self, foundation: Foundation, part: int) -> Row:
        side, section = foundation.side, self.approach.section
        toe = self._projected(foundation)
        length, area, discharge = self._blocked(foundation)
        if length:
            cells = {"flow_depth": area / length, "velocity": discharge / area}
            source = [
                f"it blocks {self._flow(discharge)} beyond station {self._length(toe)} of the "
                f"approach section {section.name}"
            ]
        else:
            behind = _behind(self.flooded, foundation.station, side) & self.flooded.wet
            length = np.diff(self.flooded.edges, axis=0)[0, behind].sum()
            cells = self._means(part if self._fed(part) else CHANNEL)
            source = [
                f"it blocks no flow at the approach section {section.name}, so the length is that "
                "of the water behind its toe, and the flow is the mean of the approach beside it"
            ]
        floodplain = self.at_approach.width[side]
        live = part != side or not self._fed(side) or length >= LIVE_BED_SHARE * floodplain
        feeding = CHANNEL if live else side
        unit_discharge = ratio(self.at_approach.discharge, self.at_approach.width)
        under = under_chord(self.bridge, sum(foundation.span) / 2, self.opening.water_level)
        depth = under - foundation.bed
        source.append(f"unit discharges of the {ZONES[feeding].lower()}")
        return cells | {
            "abutment_length": length or np.nan,
            "scour_condition": "A" if live else "B",
            "upstream_zone_depth": self._means(feeding)["flow_depth"],
            "upstream_unit_discharge": unit_discharge[feeding],
            "opening_unit_discharge": self._in_channel() if live else self._on_overbank(side),
            "opening_depth": max(depth, self.units.value(SHALLOWEST)),
            "source": source,
        }

    def _projected(self, toe: Foundation) -> float:
        """Return a toe's station at the approach section, where it is as far from its bank."""
        bank = 0 if toe.side == LEFT else 1
        return toe.station - self.bridge.inside.banks[bank] + self.approach.section.banks[bank]

    def _in_channel(self) -> float:
        """Return q2 in condition A: the channel's, or the whole opening's if that is greater."""
        inside = self.opening
        in_channel = ratio(inside.discharge, inside.width)[CHANNEL]
        return float(max(in_channel, inside.total / inside.width.sum()))

    def _on_overbank(self, side: int) -> float:
        """Return q2 in condition B: by conveyance, or by the set-back ratio if that is greater.

        An overbank whose abutment is set far back keeps all of its own flow. Any other mixes with
        the channel, at one velocity.
        """
        inside = self.opening
        far = inside.width >= FAR_SET_BACK * inside.depth[CHANNEL]
        mixed = [side] if far[side] else [CHANNEL, *(p for p in (LEFT, RIGHT) if not far[p])]
        share = self.at_approach.discharge[mixed].sum() / self.at_approach.discharge.sum()
        by_set_back = share * inside.total / inside.area[mixed].sum() * inside.depth[side]
        return float(max(by_set_back, inside.discharge[side] / inside.width[side]))

    def _fed(self, part: int) -> bool:
        """Return whether a part carries flow at the approach section."""
        discharge = self.at_approach.discharge
        return bool(discharge[part] > TRICKLE * discharge.sum())

    def _means(self, part: int) -> Row:
        results = self.at_approach
        return {
            "flow_depth": ratio(results.area, results.width)[part],
            "velocity": ratio(results.discharge, results.area)[part],
        }

    def _strips(self, section: CrossSection, stations: list[float] | None = None) -> Strips:
        results = section.results[self.profile]
        return strips(
            section, results.water_surface, results.encroachments, stations=stations or []
        )

    def _length(self, value: float) -> str:
        return f"{value:.2f} {self.units.length}"

    def _flow(self, value: float) -> str:
        return f"{value:,.{0 if value >= 100 else 2}f} {self.units.symbol('discharge')}"


def place(foundation: Foundation) -> Row:
    """Return the cells of a foundation that are the same in every flood."""
    return {
        "element": foundation.name,
        "kind": "pier" if foundation.pier else "abutment",
        "station": foundation.station,
        "bed_elevation": foundation.bed,
    }


def _behind(flow: Strips, toe: float, side: int) -> Array:
    """Return the strips on the embankment's side of a toe."""
    return flow.between(-np.inf, toe) if side == LEFT else flow.between(toe, np.inf)
