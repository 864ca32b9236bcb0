import os, json
from types import SimpleNamespace

W = SimpleNamespace(
    still=0.06,
    steady=0.02,
    small=0.05,
    unsteady=0.15,
    local=0.15,
    fix_m=3.0,
    reaction_s=35.0,
    drift=0.015,
    trusted_s=90.0,
    trust=2.0,
    near=60.0,
    entry=600.0,
    ahead=0.4,
    bow=120.0,
    order=6.0,
    speed=6.0,
    small_turn=8.0,
    hold=4.0,
    fresh=8.0,
    flip=14.0,
    habit=4.0,
    shore=0.5,
    swing=0.0004,
    fuel=0.12,
    switch=0.7,
    grid_every=2,
)
W.__dict__.update(json.loads(os.environ.get("FPW", "{}")))
