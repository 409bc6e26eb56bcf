"""A stand-in for the judge's model, so that tests of the sentry's rules do not depend on its weights."""

import numpy as np

from decisis.models.classifier import LABELS


class ScriptedJudge:
    """Calls every pair `related`, but for those that a test has scripted. The model-free rules still run."""

    def __init__(self):
        self._script = []

    @property
    def id(self):
        """Changes with the script, since verdicts are cached under it."""
        return f"scripted-{len(self._script)}"

    def says(self, one, other, verdict="conflict", *, conflict=None):
        """Script the verdict on any two claims that contain these words, in either order.

        `conflict` is the probability of a conflict, where a test needs a particular one.
        """
        if conflict is None:
            conflict = 0.99 if verdict == "conflict" else 0.01
        self._script.insert(0, (one, other, "related" if verdict == "conflict" else verdict, conflict))

    def logits(self, pairs):
        return np.log(np.array([self._probabilities(*pair) for pair in pairs], np.float32))

    def _probabilities(self, prior, new):
        scripted = (
            (verdict, conflict)
            for one, other, verdict, conflict in self._script
            if (one in prior and other in new) or (other in prior and one in new)
        )
        verdict, conflict = next(scripted, ("related", 0.01))
        return [{"conflict": conflict, verdict: 1 - conflict}.get(label, 1e-9) for label in LABELS]
