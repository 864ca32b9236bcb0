"""XGBoost's trees: fitted, calibrated, and written out for onnxruntime."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import xgboost
from onnx import GraphProto, TensorProto, helper
from scipy.optimize import minimize_scalar

from onboard.advice.predict.audit import HOLDS
from onboard.geo import Array

# Each starts from a margin of 0, which leaves its answer as the plain sum of the leaves.
_SIDE = {"objective": "binary:logistic", "base_score": 0.5, "colsample_bytree": 0.6, "eta": 0.05}
_HABIT = {"base_score": 0, "max_depth": 5, "eta": 0.2, "rounds": 50}
GENERAL = _SIDE | {"max_depth": 5, "rounds": 200}
ROUTE = _SIDE | {"max_depth": 4, "rounds": 120}
SHARE = _HABIT | {"objective": "reg:pseudohubererror", "huber_slope": 0.3, "max_delta_step": 0.5}
BOUND = _HABIT | {"objective": "reg:quantileerror", "quantile_alpha": HOLDS}
_COMMON = {"subsample": 0.7, "max_bin": 64, "min_child_weight": 20, "nthread": 1}


def fit(
    inputs: Array, answers: Array, shape: dict[str, Any], seed: int, weights: Array | None = None
) -> xgboost.Booster:
    settings = _COMMON | shape | {"seed": seed}
    rounds = settings.pop("rounds")
    data = xgboost.DMatrix(inputs, answers, weight=weights, nthread=1)
    return xgboost.train(settings, data, rounds)


def calibration(margins: Array, ahead: Array) -> float:
    """The factor on margins that makes their probabilities truest on samples not fitted to."""
    signed = np.where(ahead, margins, -margins)

    def loss(factor: float) -> float:
        return float(np.logaddexp(0, -factor * signed).mean())

    return round(float(minimize_scalar(loss, bounds=(0.2, 2), method="bounded").x), 4)


def tree_graph(
    boosters: Sequence[xgboost.Booster], factor: float = 1.0, last: str = "Identity"
) -> GraphProto:
    """A column for each booster: the operator `last` of `factor` times its margin."""
    lists: dict[str, list[Any]] = defaultdict(list)
    models = [json.loads(booster.save_raw("json"))["learner"] for booster in boosters]
    trees = [
        (column, tree)
        for column, model in enumerate(models)
        for tree in model["gradient_booster"]["model"]["trees"]
    ]
    for number, (column, tree) in enumerate(trees):
        for node, left in enumerate(tree["left_children"]):
            leaf, value = left < 0, float(tree["split_conditions"][node])
            attributes = {
                "nodes_treeids": number,
                "nodes_nodeids": node,
                "nodes_modes": "LEAF" if leaf else "BRANCH_LT",
                "nodes_featureids": tree["split_indices"][node],
                "nodes_values": value,
                "nodes_truenodeids": max(left, 0),
                "nodes_falsenodeids": max(tree["right_children"][node], 0),
                "nodes_missing_value_tracks_true": tree["default_left"][node],
            }
            if leaf:
                attributes |= {
                    "target_treeids": number,
                    "target_nodeids": node,
                    "target_ids": column,
                    "target_weights": factor * value,
                }
            for name, attribute in attributes.items():
                lists[name].append(attribute)
    ensemble = helper.make_node(
        "TreeEnsembleRegressor",
        ["inputs"],
        ["margins"],
        None,
        None,
        "ai.onnx.ml",
        None,
        n_targets=len(boosters),
        **lists,
    )
    width = boosters[0].num_features()
    return helper.make_graph(
        [ensemble, helper.make_node(last, ["margins"], ["answers"])],
        "pattern",
        [helper.make_tensor_value_info("inputs", TensorProto.FLOAT, ["n", width])],
        [helper.make_tensor_value_info("answers", TensorProto.FLOAT, ["n", len(boosters)])],
    )
