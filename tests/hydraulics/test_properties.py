"""What physics demands of the equations, and how they treat their arguments."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scourdl import hydraulics as h
from scourdl.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

# fmt: off
SITE = {
    "pier_width": 1.5, "pier_length": 6.0, "angle": 40.0, "abutment_length": 4.0, "flow_depth": 1.0,
    "velocity": 0.45, "d50": 0.001, "sigma_g": 1.2, "k3": 1.1, "kw": 1.0, "k1": 0.64,
    "upstream_width": 40.0, "contracted_width": 20.0, "opening_depth": 1.0, "discharge": 30.0,
    "discharge_ratio": 1.1, "time": 3600.0, "equilibrium_time": 1e5, "time_scale": 1e4,
    "intensity": 0.9, "energy_slope": 0.001, "head": 0.2, "head_ratio": 0.5, "crest_length": 2.0,
    "cd": 0.6,
}
# fmt: on
PIERS = [h.hec18_pier, h.sheppard_melville, h.melville_pier, h.froehlich_pier]
ABUTMENTS = [h.froehlich_abutment, h.hire, h.melville_abutment, h.dey_barbhuiya]
TIME_LAWS = [h.melville_chiew, h.coleman, h.cardoso_bettess]
# fmt: off
EQUATIONS = [
    *PIERS, *ABUTMENTS, *TIME_LAWS, h.laursen_live_bed, h.laursen_clear_water, h.laursen_k1,
    h.hec18_k2, h.hec18_kw, h.coleman_time, h.melville_chiew_time, h.critical_velocity_laursen,
    h.critical_velocity_melville, h.rehbock, h.weir_discharge, h.discharge_coefficient,
]
# fmt: on


def arguments(equation, **changes):
    site = SITE | changes
    return {name: site[name] for name in inspect.signature(equation).parameters if name in site}


def at(equation, **changes):
    return equation(**arguments(equation, **changes))


@pytest.mark.parametrize("equation", EQUATIONS)
def test_scalars_and_lists_agree_and_nan_gives_nan(equation):
    alone = at(equation)
    assert isinstance(alone, float) and alone > 0
    for name, value in arguments(equation).items():
        assert_allclose(at(equation, **{name: [value, np.nan]}), [alone, np.nan], err_msg=name)


@pytest.mark.parametrize("equation", [*PIERS, *ABUTMENTS, h.coleman_time, h.melville_chiew_time])
def test_still_water_does_not_scour(equation):
    assert at(equation, velocity=0, intensity=0) == 0


@pytest.mark.parametrize("condition", "AB")
def test_nchrp_gives_no_scour_in_still_water(condition):
    assert at(h.nchrp_24_20, condition=condition, shape="wing_wall", q1=0, q2=0) == 0


@pytest.mark.parametrize("law", TIME_LAWS)
@pytest.mark.parametrize("pace", [{}, {"intensity": 0, "equilibrium_time": 0, "time_scale": 0}])
def test_scour_rises_from_zero_to_equilibrium_and_stays(law, pace):
    shares = at(law, time=np.r_[0, np.geomspace(1e-3, 1e10, 200)], **pace)
    assert shares[0] == 0 and shares[-1] == 1 and (np.diff(shares) >= 0).all()


def test_the_matching_time_scale_makes_two_laws_cross():
    time = at(h.matching_time_scale)
    assert_allclose(at(h.coleman, time=time), at(h.cardoso_bettess, time=time, time_scale=time))


@pytest.mark.parametrize(
    "equation",
    [h.hec18_pier, h.froehlich_pier, h.froehlich_abutment, h.hire, h.laursen_live_bed],
)
@pytest.mark.parametrize("scale", [0.05, 20.0])
def test_froude_similarity(equation, scale):
    lengths = [name for name in SITE if name.endswith(("width", "length", "depth", "d50"))]
    scaled = {name: scale * SITE[name] for name in lengths}
    depth = at(equation, **scaled, velocity=scale**0.5 * SITE["velocity"])
    assert_allclose(depth, scale * at(equation))


@pytest.mark.parametrize("equation", [h.sheppard_melville, h.melville_pier, h.melville_abutment])
def test_similarity_at_equal_flow_intensity(equation):
    scaled = {name: 3 * SITE[name] for name in SITE if name.endswith(("width", "length", "depth"))}
    scaled["d50"] = 3 * SITE["d50"]
    velocity = at(h.flow_intensity) * at(h.critical_velocity_melville, **scaled)
    assert_allclose(at(equation, **scaled, velocity=velocity), 3 * at(equation))


@pytest.mark.parametrize("equation", [*PIERS, *ABUTMENTS, h.critical_velocity_melville])
@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("velocity", 0.3, 8),
        ("flow_depth", 0.05, 1.0),
        ("d50", 1e-4, 2e-3),
        ("pier_width", 0.1, 20),
        ("abutment_length", 0.1, 60),
    ],
)
def test_branches_join(equation, name, low, high):
    depths = at(equation, **{name: np.geomspace(low, high, 5000)}) * np.ones(5000)
    assert np.abs(np.diff(np.log(depths))).max() < 0.011


@pytest.mark.parametrize("equation", [h.hec18_pier, h.melville_pier, h.froehlich_pier, *ABUTMENTS])
def test_faster_flow_scours_no_less(equation):
    assert (np.diff(at(equation, velocity=np.linspace(0, 6, 200))) >= 0).all()


@pytest.mark.parametrize("equation", PIERS)
def test_skew_deepens_scour_except_at_a_circular_pier(equation):
    aligned, left, right = at(equation, nose_shape="round", angle=[0, -30, 30])
    assert left == right > aligned
    assert at(equation, nose_shape="circular", angle=30, pier_length=np.nan) == aligned


def test_a_graded_bed_armours():
    assert at(h.melville_pier, sigma_g=4.0) < 0.5 * at(h.melville_pier)


def test_melville_abutment_factors_fade_with_length():
    """By hand, on a live bed 1 m deep: 2 L Ks; 2 √L Ks Kθ*; 2 √L Ks* Kθ; 10 Kθ."""
    lengths = [0.5, 2, 17.5, 40]
    depths = at(
        h.melville_abutment, abutment_length=lengths, velocity=2, shape="wing_wall", angle=30
    )
    assert_allclose(depths, [0.75, 2 * 2**0.5 * 0.75 * 0.95, 2 * 17.5**0.5 * 0.875 * 0.9, 9])


def test_laursen_exponent_follows_the_mode_of_transport():
    assert_allclose(at(h.laursen_k1, energy_slope=[1e-4, 2e-3, 2e-2]), [0.59, 0.64, 0.69])


def test_discharge_and_its_coefficient_are_inverses():
    assert_allclose(at(h.discharge_coefficient, discharge=at(h.weir_discharge)), SITE["cd"])


def test_a_mistyped_shape_is_refused():
    with pytest.raises(InputError, match="did you mean 'square'"):
        at(h.hec18_pier, nose_shape=["round", "sqare"])
