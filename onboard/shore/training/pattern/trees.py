"""XGBoost's trees: fitted, calibrated, and written out for onnxruntime."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
import xgboost
from onnx import GraphProto, TensorProto, helper
from scipy.optimize import minimize_scalar

from onboard.geo import Array

ROUNDS = 250
# Starting from even odds leaves the margin as the plain sum of the leaves.
_COMMON = {"objective": "binary:logistic", "base_score": 0.5, "subsample": 0.7, "max_bin": 64}
GENERAL = {"max_depth": 6, "eta": 0.04, "min_child_weight": 10, "colsample_bytree": 0.6}
ROUTE = {"max_depth": 4, "eta": 0.035, "min_child_weight": 20, "colsample_bytree": 0.6}


def fit(inputs: Array, ahead: Array, shape: dict[str, Any], seed: int) -> xgboost.Booster:
    settings = _COMMON | shape | {"seed": seed, "nthread": 1}
    return xgboost.train(settings, xgboost.DMatrix(inputs, ahead, nthread=1), ROUNDS)


def calibration(margins: Array, ahead: Array) -> float:
    """The factor on margins that makes their probabilities truest on samples not fitted to."""
    signed = np.where(ahead, margins, -margins)

    def loss(factor: float) -> float:
        return float(np.logaddexp(0, -factor * signed).mean())

    return round(float(minimize_scalar(loss, bounds=(0.2, 2), method="bounded").x), 4)


def tree_graph(booster: xgboost.Booster, factor: float) -> GraphProto:
    """The chance of passing ahead: the logistic of `factor` times the booster's margin."""
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    lists: dict[str, list[Any]] = defaultdict(list)
    for number, tree in enumerate(trees):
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
                    "target_ids": 0,
                    "target_weights": factor * value,
                }
            for name, attribute in attributes.items():
                lists[name].append(attribute)
    ensemble = helper.make_node(
        "TreeEnsembleRegressor",
        ["inputs"],
        ["margin"],
        None,
        None,
        "ai.onnx.ml",
        None,
        n_targets=1,
        **lists,
    )
    return helper.make_graph(
        [ensemble, helper.make_node("Sigmoid", ["margin"], ["ahead"])],
        "pattern",
        [helper.make_tensor_value_info("inputs", TensorProto.FLOAT, ["n", booster.num_features()])],
        [helper.make_tensor_value_info("ahead", TensorProto.FLOAT, ["n", 1])],
    )
