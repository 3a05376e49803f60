"""Rebuild the shipped models: `auto` on each benchmark table, with its card."""

from dataclasses import replace

from tables import PROBLEMS, read

import scourdl
from scourdl.pipeline.storage import save
from scourdl.workflows.predict import SHIPPED

FLUMES = "It knows laboratory flumes, not rivers: a real bridge lies outside its range."
RIVERS = (
    "It knows rivers, mostly in the United States, measured during or after floods: "
    "a measured hole need not have reached its equilibrium."
)
PIERS = "It cannot see cohesive beds, debris, pier groups or exposed footings."
USGS = "Data: Benedict and Caldwell (2014), A pier-scour database, USGS Data Series 845."
CARDS = {
    "pier_lab": (USGS, FLUMES, f"{PIERS} Its table gives no nose shape."),
    "pier_field": (USGS, RIVERS, PIERS),
    "contraction_lab": (
        "Data: long-contraction runs of ten studies, compiled by Van Mol (EPFL), CC0.",
        FLUMES,
        "It cannot see cohesive beds, debris, short contractions or pressure flow.",
    ),
    "abutment_lab": (
        "Data: Dey and Barbhuiya (2005), Coleman et al. (2003), Lim (1997), Pandey et al. (2016) "
        "and Nasrollahi et al. (2008), restored from the ratios compiled in hauldhut/TabSDSD.",
        FLUMES,
        "It cannot see cohesive beds, debris, or abutments other than vertical walls.",
    ),
}

if __name__ == "__main__":
    for name in PROBLEMS:
        model = scourdl.train(read(name)).model
        credit, *limits = CARDS[name]
        split = f"5 folds of whole {'rivers' if name == 'pier_field' else 'studies'}"
        card = replace(model.card, credit=credit, limits=tuple(limits), split=split)
        save(replace(model, card=card), target := SHIPPED / f"{name}.scourdl")
        print(f"{name}: RMSE {card.held_out['rmse']:.4f} m, {target.stat().st_size / 1e6:.2f} MB")
