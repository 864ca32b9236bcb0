import numpy as np
import pytest

from onboard.advice.network import Network
from onboard.errors import UserError
from onboard.shore.training.dqn import q_values
from onboard.shore.training.export import dense_graph, save_model


@pytest.fixture
def layers(tmp_path):
    rng = np.random.default_rng(0)
    layers = [(rng.normal(size=shape), rng.normal(size=shape[1])) for shape in ((2, 8), (8, 3))]
    save_model(dense_graph(layers), tmp_path, ["a", "b"], {})
    return layers


def test_the_exported_network_gives_the_trainers_values(tmp_path, layers):
    states = np.random.default_rng(1).normal(size=(5, 2))
    values = Network(tmp_path, ["a", "b"])(states)
    assert values == pytest.approx(q_values(layers, states), abs=1e-4)


def test_a_model_takes_the_inputs_that_it_names_from_among_more_in_any_order(tmp_path, layers):
    states = np.random.default_rng(1).normal(size=(5, 3))
    values = Network(tmp_path, ["b", "new", "a"])(states)
    assert values == pytest.approx(q_values(layers, states[:, [2, 0]]), abs=1e-4)


def test_a_model_that_needs_an_input_not_on_offer_is_refused(tmp_path, layers):
    with pytest.raises(UserError, match="needs the input b"):
        Network(tmp_path, ["a", "c"])


def test_a_cut_or_missing_file_is_refused(tmp_path, layers):
    path = tmp_path / "model.onnx"
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UserError, match="corrupt"):
        Network(tmp_path, ["a", "b"])
    with pytest.raises(UserError, match="No such file"):
        Network(tmp_path / "absent", ["a", "b"])
