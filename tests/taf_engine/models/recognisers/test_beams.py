import numpy as np
import pytest

from taf_engine.models.recognisers.beams import beam_search

END, A, B = range(3)


def search(table, width, otherwise=(0.98, 0.01, 0.01)):
    return beam_search(
        lambda branches: np.log([table.get(branch, otherwise) for branch in branches]),
        END,
        width,
        20,
    )


def test_a_wider_search_finds_the_better_sequence():
    table = {(): (0.01, 0.5, 0.49), (A,): (0.3, 0.36, 0.34), (B,): (0.01, 0.01, 0.98)}
    assert search(table, width=1)[0] == (A, A)
    tokens, probabilities = search(table, width=3)
    assert (tokens, probabilities) == ((B, B), pytest.approx([0.49, 0.98]))


def test_an_unlikely_end_does_not_beat_doubtful_words():
    doubtful = {(A,) * length: (0.1, 0.5, 0.4) for length in range(8)} | {
        (A,) * 8: (0.98, 0.01, 0.01)
    }
    assert len(search(doubtful, width=5, otherwise=(0.1, 0.5, 0.4))[0]) >= 8


def test_a_loop_of_certain_tokens_does_not_beat_a_likely_end():
    table = {(): (0.01, 0.98, 0.01), (A,): (0.8, 0.01, 0.19), (A, *(B,) * 15): (0.999, 1e-4, 1e-4)}
    assert search(table, width=5, otherwise=(1e-4, 1e-4, 0.999))[0] == (A,)
