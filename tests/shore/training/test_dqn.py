import numpy as np

from onboard.shore.training.dqn import Recipe, q_values, train


class Corridor:
    """Five steps to the right pay 1. A step to the left pays 0.1 at once, and ends the episode."""

    actions = 2

    def __init__(self):
        self.place = np.zeros(16, int)

    def observe(self):
        return np.eye(5)[self.place]

    def step(self, actions):
        self.place += actions
        won, ended = self.place == 5, (self.place == 5) | (actions == 0)
        self.place[ended] = 0
        return won + 0.1 * (actions == 0), ended


def test_it_learns_to_wait_for_the_larger_reward_and_a_seed_fixes_the_result():
    recipe = Recipe(1500, hidden=(32,), batch=64, learning_rate=3e-3, memory_steps=400, rounds=3)
    rounds = list(train(Corridor(), recipe))
    values = q_values(rounds[-1], np.eye(5))
    assert len(rounds) == 3
    assert values.argmax(1).tolist() == [1] * 5
    assert np.allclose(values[:, 0], 0.1, atol=0.05)
    assert np.array_equal(list(train(Corridor(), recipe))[-1][0][0], rounds[-1][0][0])
