"""Grow boosted trees with LightGBM, and write them as ONNX so that predicting does not need it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np
from onnx import TensorProto, helper

from downdip.wells.method import FitOptions
from downdip.wells.model.well import Floats

_ROUNDS = 200
_SHARED = {
    "learning_rate": 0.04,
    "feature_fraction": 0.6,
    "lambda_l2": 10.0,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
_LEARNERS = ({"num_leaves": 10}, {"max_depth": 5, "extra_trees": True})
_LEAF_SHARE = 0.005


def boost_pair(
    rows: Floats, targets: Floats, weights: Floats, loss: str, options: FitOptions
) -> list[lightgbm.Booster]:
    """Both learners, on ``rows`` (wells by stations by signals) with a weight for each well."""
    settings = _SHARED | {"objective": loss, "seed": options.seed}
    settings["min_data_in_leaf"] = max(round(_LEAF_SHARE * targets.size), 40)
    data = lightgbm.Dataset(
        rows.reshape(targets.size, -1),
        targets.ravel(),
        weight=weights.repeat(targets.shape[1]),
        params=settings,
    )
    rounds = max(round(_ROUNDS * options.effort), 1)
    return [lightgbm.train(settings | each, data, rounds) for each in _LEARNERS]


def export_trees(boosters: Sequence[lightgbm.Booster]) -> bytes:
    """A network from ``rows`` (rows by signals) to rows by boosters."""
    columns: dict[str, list[Any]] = defaultdict(list)
    trees = (
        (target, tree["tree_structure"])
        for target, booster in enumerate(boosters)
        for tree in booster.dump_model()["tree_info"]
    )
    for tree, (target, root) in enumerate(trees):
        nodes = [root]
        for number, node in enumerate(nodes):
            leaf = "leaf_value" in node
            entries = {
                "nodes_treeids": tree,
                "nodes_nodeids": number,
                "nodes_modes": "LEAF" if leaf else "BRANCH_LEQ",
                "nodes_featureids": node.get("split_feature", 0),
                "nodes_values": _single_below(node.get("threshold", 0.0)),
                "nodes_truenodeids": 0 if leaf else len(nodes),
                "nodes_falsenodeids": 0 if leaf else len(nodes) + 1,
            }
            if leaf:
                entries |= {"target_treeids": tree, "target_nodeids": number, "target_ids": target}
                entries["target_weights"] = float(node["leaf_value"])
            else:
                nodes += [node["left_child"], node["right_child"]]
            for name, value in entries.items():
                columns[name].append(value)
    attributes: dict[str, Any] = {"domain": "ai.onnx.ml", "n_targets": len(boosters), **columns}
    graph = helper.make_graph(
        [helper.make_node("TreeEnsembleRegressor", ["rows"], ["answers"], **attributes)],
        "trees",
        [
            helper.make_tensor_value_info(
                "rows", TensorProto.FLOAT, [None, boosters[0].num_feature()]
            )
        ],
        [helper.make_tensor_value_info("answers", TensorProto.FLOAT, [None, len(boosters)])],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    return helper.make_model_gen_version(graph, opset_imports=opsets).SerializeToString()


def _single_below(threshold: float) -> float:
    """Rounded down to float32, a threshold splits float32 values exactly as before."""
    single = np.float32(threshold)
    return float(single if float(single) <= threshold else np.nextafter(single, np.float32("-inf")))
