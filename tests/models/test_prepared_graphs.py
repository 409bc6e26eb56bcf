"""The graphs that are prepared in the cache on first use."""

from dataclasses import replace

import numpy as np

from decisis import Progress
from decisis.config import model_files
from decisis.models.loader import load_models

FILES = model_files()


def test_a_damaged_graph_is_built_again_and_gives_the_same_results(real_models, tmp_path):
    fresh = load_models(replace(FILES, cache=tmp_path, download=False), Progress())
    (tmp_path / f"{fresh.judge.id}.onnx").write_bytes(b"cut short")
    pair = ("Guests can check out.", "An account is required to check out.")
    assert np.allclose(fresh.judge.logits([pair]), real_models.judge.logits([pair]), atol=1e-3)
    assert np.allclose(fresh.search.embed(pair), real_models.search.embed(pair), atol=1e-4)
