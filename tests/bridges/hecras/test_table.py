import h5py
import numpy as np
import pytest

import scourdl
from scourdl.bridges.hecras import read_plan
from scourdl.errors import InputError

HIGH = {"Q500": (7.75, 1800.0)}  # the energy line is 1 above the road
TWIN = {"RS": "125.", "US RS": "150.", "DS RS": "100.", "Node Name": "Bypass"}


def rows(plan):
    """Return a plan's table by element, without units in its headers."""
    table = plan.table.rename(columns=lambda header: header.split(" [")[0])
    return table[~table["kind"].isin(["ground", "note", "warning"])].set_index("element")


def close(expected):
    return pytest.approx(expected, rel=2e-4)


def manning(area, perimeter, n):
    return area * (area / perimeter) ** (2 / 3) / n


def test_a_zone_takes_the_approachs_means_and_the_openings_flow_by_conveyance(
    plan_file, by_manning
):
    table, (arriving, _, _) = rows(read_plan(plan_file())), by_manning(4, 600)
    overbank, channel = manning(40, 22, 0.06), manning(192, 48 + 4 + 8, 0.03)
    main, left = table.loc["Main channel"], table.loc["Left overbank"]

    assert main[["bridge", "flood", "kind"]].tolist() == ["High Street 250", "Q100", "contraction"]
    assert main[["flow_depth", "upstream_width", "energy_slope"]].tolist() == [4, 50, 0.001]
    assert main["velocity"] == close(arriving[1] / 200)
    assert main[["contracted_width", "opening_depth"]].tolist() == [48, 4]
    assert main["opening_discharge"] == close(600 * channel / (channel + 2 * overbank))
    assert main[["water_surface", "low_chord", "deck_elevation"]].tolist() == [4, 6, 7]
    assert left[["flow_depth", "upstream_width", "contracted_width"]].tolist() == [2, 100, 20]
    assert left["upstream_discharge"] == close(arriving[0])
    assert left["opening_discharge"] == close(600 * overbank / (channel + 2 * overbank))


def test_a_pier_takes_the_local_flow_and_leaves_blank_what_the_file_cannot_know(
    plan_file, by_manning
):
    pier = rows(read_plan(plan_file())).loc["Pier 1"]
    assert pier[["station", "bed_elevation", "pier_width", "flow_depth"]].tolist() == [125, 0, 2, 4]
    assert pier["velocity"] == close(by_manning(4, 600)[0][1] / 200)
    assert pier[["d50", "foundation_bottom", "pier_length", "angle"]].isna().all()
    assert (pier["zone"], pier["nose_shape"]) == ("Main channel", "")


def test_an_abutment_near_the_channel_takes_the_channels_unit_discharges(plan_file, by_manning):
    table, (arriving, _, _) = rows(read_plan(plan_file())), by_manning(4, 600)
    left = table.loc["Left abutment"]
    assert left[["station", "bed_elevation", "abutment_length"]].tolist() == [80, 2, 80]
    assert left[["flow_depth", "toe_depth", "opening_depth"]].tolist() == [2, 2, 2]
    assert left[["velocity", "toe_velocity"]].tolist() == close([arriving[0] / 200] * 2)
    assert (left["scour_condition"], left["upstream_zone_depth"]) == ("A", 4)
    assert left["upstream_unit_discharge"] == close(arriving[1] / 50)
    through = table.loc["Main channel", "opening_discharge"]
    assert left["opening_unit_discharge"] == close(through / 48)
    assert table.loc["Right abutment", ["station", "abutment_length"]].tolist() == [170, 80]


def test_an_overbank_with_its_abutment_far_back_keeps_all_its_flow(plan_file, by_manning):
    left = rows(read_plan(plan_file({"US BR Lid Profile": [(60, 6), (170, 6)]}))).loc[
        "Left abutment"
    ]
    overbank = by_manning(4, 600)[0][0]
    assert (left["scour_condition"], left["upstream_zone_depth"]) == ("B", 2)
    assert left["upstream_unit_discharge"] == close(overbank / 100)
    assert left["opening_unit_discharge"] == close(overbank / 40)


def test_an_overbank_with_its_abutment_nearer_mixes_with_the_channel(plan_file):
    deck = {"US BR Lid Profile": [(72, 9), (178, 9)], "US BR Weir Profile": [(0, 10), (250, 10)]}
    left = rows(read_plan(plan_file(deck, profiles={"Q": (6, 900)}))).loc["Left abutment"]
    assert left["scour_condition"] == "B"
    assert left["opening_unit_discharge"] == close(900 / (48 * 6 + 56 * 4) * 4)


def test_a_sloping_abutment_has_its_toe_where_it_meets_the_ground(plan_file):
    table = rows(read_plan(plan_file({"slopes": [[(80, 6), (92, 0)]]})))
    assert table.loc["Left abutment", ["station", "abutment_length"]].tolist() == [88, 88]
    assert table.loc["Left overbank", "contracted_width"] == 16
    assert table.loc["Left overbank", "opening_depth"] == (12 * 2 + 4) / 16


def test_flow_over_the_road_does_not_pass_the_opening(plan_file):
    sections = ("400.", "300.", {"RS": "200.", "surface": 6.5})
    table = rows(read_plan(plan_file(profiles=HIGH, sections=sections)))
    assert table["opening_discharge"].sum() == close(1800 - 1.5 * 250 * 1**1.5)
    assert table.loc["Main channel", "opening_depth"] == 6
    assert "375 m³/s passes over the road" in table.loc["Main channel", "source"]


def test_a_drowned_road_passes_less(plan_file):
    through = rows(read_plan(plan_file(profiles=HIGH)))["opening_discharge"].sum()
    assert through == close(1800 - 375 * (1 - 0.75**1.5) ** 0.385)


@pytest.mark.parametrize("changes", [{"by_energy": 1}, {"Weir Max Submergence": 0.7}])
def test_without_the_weir_equation_the_road_takes_its_share_by_conveyance(plan_file, changes):
    under = 2 * manning(80, 44, 0.06) + manning(288, 96 + 4 + 12, 0.03)
    over = 2 * manning(75, 100.75, 0.06) + manning(37.5, 50, 0.03)
    through = rows(read_plan(plan_file(changes, profiles=HIGH)))["opening_discharge"].sum()
    assert through == close(1800 * under / (under + over))


def test_a_deck_that_dips_into_the_water_puts_its_zone_in_pressure_flow(plan_file):
    sloping = {"US BR Lid Profile": [(100, 3), (150, 7)], "piers": []}
    main = rows(read_plan(plan_file(sloping))).loc["Main channel"]
    assert main[["low_chord", "opening_depth"]].tolist() == [3.875, 3.875]


def test_the_opening_takes_the_lower_water_but_stays_subcritical(plan_file):
    def depth(tailwater):
        sections = ("400.", "300.", {"RS": "200.", "surface": tailwater})
        path = plan_file(profiles={"Q": (4, 300)}, sections=sections)
        return rows(read_plan(path)).loc["Main channel", "opening_depth"]

    assert (depth(4.5), depth(3.5)) == (4, 3.5)
    assert depth(0.5) == close(((300 / 48) ** 2 / 9.80665) ** (1 / 3))


def test_foundations_above_a_small_flood_are_listed_as_dry(plan_file):
    table = rows(read_plan(plan_file(profiles={"Q2": (1.5, 60)})))
    assert table["kind"].to_dict() == {
        "Main channel": "contraction",
        "Left abutment": "dry",
        "Pier 1": "pier",
        "Right abutment": "dry",
    }


def test_an_embankment_that_is_drawn_as_ground_is_not_taken_for_a_dry_abutment(plan_file):
    slope = [(0, 7), (80, 5), (90, 2), (100, 2), (100, 0), (150, 0), (150, 2), (250, 2)]
    path = plan_file({"US BR Profile": slope})
    plan = read_plan(path)
    assert rows(plan).loc["Left abutment", "kind"] == "abutment"
    assert any("left abutment has its flow left blank" in text for text in plan.warnings)
    found = scourdl.bridge(path, fill={"d50": "1mm", "foundation_bottom": "-50m"})
    assert found.ranking["status"].tolist() == ["incomplete"]


def test_an_overbank_that_is_dry_upstream_scours_in_clear_water(plan_file):
    table = rows(read_plan(plan_file(sections=({"RS": "400.", "surface": 1.9}, "300.", "200."))))
    left = table.loc["Left overbank"]
    assert (left["regime"], left["flow_depth"], left["upstream_width"]) == ("clear_water", 2, 20)
    assert left["upstream_discharge"] == left["opening_discharge"]
    assert table.loc["Left abutment", ["abutment_length", "scour_condition"]].tolist() == [80, "A"]


def test_a_zone_far_deeper_than_its_approach_can_still_be_in_pressure_flow(plan_file):
    sections = ({"RS": "400.", "surface": 3.0}, "300.", "200.")
    left = rows(read_plan(plan_file(profiles=HIGH, sections=sections))).loc["Left overbank"]
    assert left[["regime", "flow_depth", "opening_depth"]].tolist() == ["clear_water", 5.75, 4]


def test_a_pier_in_still_water_takes_its_zones_velocity(plan_file):
    path = plan_file({"piers": [{"US Station": 90.0, "outline": [(2, 0), (2, 6)]}]})
    with h5py.File(path, "r+") as file:
        fields = [(name, "f4") for name in ("Left Sta", "Right Sta", "Elevation")]
        file["Geometry/Cross Sections/Ineffective Blocks"] = np.array([(0, 95, 9)], fields)
        file["Geometry/Cross Sections/Ineffective Info"] = [(0, 0), (0, 0), (0, 1), (0, 0)]
    table = rows(read_plan(path))
    assert table.loc["Left overbank", "contracted_width"] == 5
    through = table.loc["Left overbank", "opening_discharge"]
    assert table.loc["Pier 1", "velocity"] == close(through / 10)


def test_a_stepped_pier_blocks_its_mean_width_and_scours_with_its_greatest(plan_file):
    outline = [(6, -5), (6, 1), (2, 1), (2, 6)]
    debris = {"Use Debris": 1, "Debris Width": 8.0, "Debris Height": 1.5}
    table = rows(
        read_plan(plan_file({"piers": [{"US Station": 125.0, "outline": outline} | debris]}))
    )
    assert table.loc["Main channel", "contracted_width"] == 47
    cells = table.loc["Pier 1", ["pier_width", "debris_width", "debris_thickness"]]
    assert cells.tolist() == [6, 8, 1.5]


@pytest.mark.parametrize("buried", [-1, np.nan])
def test_a_wall_between_two_spans_of_the_deck_is_a_pier(plan_file, buried):
    chord = [(80, 6), (120, 6), (120, buried), (123, buried), (123, 6), (170, 6)]
    table = rows(read_plan(plan_file({"US BR Lid Profile": chord, "piers": []})))
    assert table.loc["Pier 1", ["station", "pier_width"]].tolist() == [121.5, 3]
    assert table.loc["Main channel", "contracted_width"] == 47


def test_skew_narrows_the_opening_and_turns_the_piers(plan_file):
    table = rows(read_plan(plan_file({"Weir Skew": 60.0, "Pier Skew": 20.0})))
    assert table.loc["Main channel", ["contracted_width", "opening_depth"]].tolist() == [24, 4]
    assert table.loc["Pier 1", "angle"] == 20


def test_a_bridges_own_ground_replaces_that_of_its_face(plan_file):
    ground = [(0, 2), (110, 2), (110, -1), (150, -1), (150, 2), (250, 2)]
    own = {"US BR Profile": ground, "BR US Left Bank": 110.0, "BR US Right Bank": 150.0}
    table = rows(read_plan(plan_file(own | {"US BR Mann": [(0, 0.03)]})))
    assert table.loc["Main channel", ["contracted_width", "opening_depth"]].tolist() == [38, 5]
    assert table.loc["Pier 1", ["bed_elevation", "flow_depth"]].tolist() == [-1, 5]


def test_a_bridge_without_a_deck_has_only_piers(plan_file):
    plan = read_plan(plan_file({"US BR Lid Profile": [], "US BR Weir Profile": []}))
    assert rows(plan)["kind"].tolist() == ["contraction"] * 3 + ["pier"]
    assert "no deck" in plan.warnings[0]


@pytest.mark.parametrize(
    ("changes", "sections", "reason"),
    [
        ({"Type": "Multiple Opening"}, ("400.", "300.", "200."), "several openings"),
        ({"Culvert Groups": 1}, ("400.", "300.", "200."), "several openings"),
        ({"US BR Lid Profile": []}, ("400.", "300.", "200."), "no opening"),
        ({}, ({"RS": "400.", "Reach": "Other"}, "300.", "200."), "no approach section"),
    ],
)
def test_a_bridge_whose_flow_is_unknown_is_listed_without_it(plan_file, changes, sections, reason):
    plan = read_plan(plan_file(changes, sections=sections))
    assert reason in plan.warnings[0]
    assert "Pier 1" in rows(plan).index
    assert rows(plan)[["flow_depth", "velocity", "opening_discharge"]].isna().all(axis=None)


def test_flow_that_leaves_before_the_bridge_is_named(plan_file):
    plan = read_plan(plan_file(sections=({"RS": "400.", "discharge": 800}, "300.", "200.")))
    assert "800 m³/s and the bridge 600 m³/s" in plan.warnings[0]
    assert plan.table.query("kind == 'warning'")["source"].tolist() == list(plan.warnings)


def test_results_that_the_geometry_does_not_explain_are_named(plan_file):
    path = plan_file()
    assert not read_plan(path).warnings
    with h5py.File(path, "r+") as file:
        file["Geometry/Cross Sections/Station Elevation Values"][:, 1] -= 0.5
    assert "differ from HEC-RAS's" in read_plan(path).warnings[0]


def test_other_structures_are_named(plan_file):
    culvert = {"Type": "Culvert", "RS": "450.", "US RS": "600.", "DS RS": "500.", "Node Name": ""}
    plan = read_plan(plan_file({}, culvert, sections=("600.", "500.", "400.", "300.", "200.")))
    assert set(rows(plan)["bridge"]) == {"High Street 250"}
    assert "culverts (Mill Creek 450)" in plan.remarks[-1]


def test_the_table_is_in_the_files_units(plan_file):
    headers = set(read_plan(plan_file(units="US Customary")).table)
    assert {"flow_depth [ft]", "opening_discharge [ft^3/s]", "d50 [mm]"} <= headers


def test_the_ground_and_the_deck_travel_in_the_table(plan_file):
    table = read_plan(plan_file()).table
    ground = table[table["kind"] == "ground"]
    assert ground[["station [m]", "bed_elevation [m]", "low_chord [m]"]].to_numpy().tolist() == [
        *([66.5, 2, 2], [80, 2, 2], [80, 2, 6], [100, 2, 6], [100, 0, 6]),
        *([150, 0, 6], [150, 2, 6], [170, 2, 6], [170, 2, 2], [183.5, 2, 2]),
    ]


class TestApproach:
    SECTIONS = ("600.", "500.*", "400.", "300.", "200.", "150.", "100.")

    def chosen(self, path, approach=()):
        return [
            text.split(" is ")[1].split(",")[0] for text in read_plan(path, approach).remarks[1:]
        ]

    def test_it_is_the_second_section_upstream_and_never_another_bridges_face(self, plan_file):
        assert self.chosen(plan_file({}, TWIN, sections=self.SECTIONS)) == ["400", "400"]

    @pytest.mark.parametrize("name", [500, "500*", "upper 500", "Mill Creek, Upper 500.0"])
    def test_a_named_section_serves_both_of_twin_bridges(self, plan_file, name):
        path = plan_file({}, TWIN, sections=self.SECTIONS)
        assert self.chosen(path, [name]) == ["500.*", "500.*"]

    def test_a_named_section_gives_its_own_flow(self, plan_file):
        path = plan_file(sections=({"RS": "500.", "surface": 4.5}, "400.", "300.", "200."))
        assert rows(read_plan(path, [500])).loc["Main channel", "flow_depth"] == 4.5

    def test_it_is_never_above_a_dam(self, plan_file):
        dam = {"Type": "Inline", "RS": "350.", "US RS": "400.", "DS RS": "300."}
        assert "no approach section" in read_plan(plan_file({}, dam)).warnings[0]

    @pytest.mark.parametrize(
        ("names", "message"),
        [
            ([450], "no cross section has the station '450'; the nearest upstream are 400, 500"),
            ([200], "no bridge lies downstream of 200"),
            ([400, "Upper 500"], "names both 400 and 500"),
            ([500], "write 'Mill Creek Other 500' or 'Mill Creek Upper 500'"),
        ],
    )
    def test_a_name_that_settles_nothing_is_refused(self, plan_file, names, message):
        sections = ({"RS": "500.", "Reach": "Other"}, "500.", "400.", "300.", "200.")
        with pytest.raises(InputError, match=message):
            read_plan(plan_file(sections=sections), names)


class TestFilesThatCannotBeUsed:
    def refused(self, path, cause):
        with pytest.raises(InputError, match=cause) as error:
            read_plan(path)
        assert path.name in str(error.value)
        assert "\n" not in str(error.value)

    def test_no_file(self, tmp_path):
        self.refused(tmp_path / "absent.p01.hdf", "there is no file")

    def test_no_bridge(self, plan_file):
        self.refused(plan_file(None), "has no bridge$")
        self.refused(plan_file({"Type": "Culvert"}), r"has no bridge, only culverts \(High")

    @pytest.mark.parametrize(
        ("removed", "added", "cause"),
        [
            ("Results", [], "holds no results"),
            ("Results/Steady", ["Results/Unsteady"], "unsteady results"),
            ("Results/Steady", ["Results/Unsteady", "Geometry/2D Flow Areas"], "two-dimensional"),
            ("Results/Steady/Output", [], "damaged"),
            ("Geometry/Structures/Pier Data", [], "damaged"),
            ("Geometry/Structures/Pier Attributes", [], "damaged"),
            ("Geometry/Structures/Table Info", [], "damaged"),
            ("Geometry/Cross Sections/Attributes", [], "damaged"),
        ],
    )
    def test_other_contents(self, plan_file, removed, added, cause):
        with h5py.File(path := plan_file(), "r+") as file:
            del file[removed]
            for name in added:
                file.create_group(name)
        self.refused(path, cause)

    @pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
    def test_a_file_cut_short(self, plan_file, kept):
        content = (path := plan_file()).read_bytes()
        path.write_bytes(content[: int(kept * len(content))])
        self.refused(path, "damaged")


def test_beaver_creek_is_overtopped(measured):
    table = rows(read_plan(measured / "hecras" / "FLODENCR.p01.hdf"))
    table = table[table["flood"] == "PF#1"]
    main = table.loc["Main channel"]
    assert main[["water_surface", "low_chord", "deck_elevation"]].tolist() == [
        217.437,
        215.7,
        216.93,
    ]
    assert main["contracted_width"] == 197 - 9 * 1.25
    # The weir equation by hand: 1,840 ft of road under 0.75 ft of head.
    assert main["opening_discharge"] == pytest.approx(14_000 - 2.6 * 1840 * 0.75**1.5, rel=0.005)
    assert table["kind"].value_counts().to_dict() == {"pier": 9, "abutment": 2, "contraction": 1}


def test_baxter_has_five_bridges_that_pass_all_their_flow(measured):
    plan = read_plan(measured / "hecras" / "Baxter.p01.hdf")
    through = rows(plan).groupby("bridge", sort=False)["opening_discharge"].sum()
    assert through.tolist() == close([31_500, 31_500, 500, 32_000, 32_000])
    assert rows(plan).index.str.startswith("Pier").sum() == 19
    assert not plan.warnings
