"""Asks an LLM, in one call, whether two claims are compatible and how to merge them."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

from decisis.consolidation.verify_merge import merge_flaw
from decisis.judge.rules import compare
from decisis.llm.errors import LlmError
from decisis.llm.replies import Ask, as_data, json_object
from decisis.text.secrets import mask
from decisis.text.sentences import sentences

MAX_MERGED_BODY = 2000

_PROMPT = """\
A team's ledger holds a claim under some name, and a new claim has arrived under the same name.
Decide whether both can be true at once. If they can, write one text that says both.

The merged text is checked word by word, so keep each claim's own words and only remove repetition.
Keep every number, unit, name, negation and condition with the thing that it was said of. Add nothing.
Use at most {limit} characters.

If the new claim changes, reverses or makes an exception to the existing one, or if you are not sure,
they are contradicting, and a person will decide.

{data}

Reply with one of these JSON objects and nothing else:
{{"verdict": "related", "merged_body": "<the merged text>"}}
{{"verdict": "contradicting"}}"""


@dataclass(frozen=True)
class Resolution:
    """The outcome of trying to merge two claims.

    `merged_body` is the merged text if they are related. `failure` says why a reply was unusable or a merge
    was refused, and is None if the model's answer stands.
    """

    verdict: Literal["related", "contradicting"]
    merged_body: str | None = None
    failure: str | None = None


class Consolidator:
    """Merges two claims with an LLM, and checks the merged text without one.

    `ask` takes a prompt and returns the reply. `model` is only a label.
    """

    MAX_MERGED_BODY = MAX_MERGED_BODY

    def __init__(self, ask: Ask | None = None, model: str = "utility_model") -> None:
        self._ask = ask
        self._model = str(model)

    @property
    def model(self) -> str:
        """The label that was given for the model."""
        return self._model

    def resolve(self, *, existing_body: str, new_body: str) -> Resolution:
        """Return the two claims merged, or "contradicting" if they conflict or the merge cannot be verified.

        It calls `ask` once, with secrets masked, and never raises.
        """
        if self._ask is None:
            return _refused("no LLM is configured")
        try:
            existing, new = mask(existing_body), mask(new_body)
            prompt = _PROMPT.format(limit=self.MAX_MERGED_BODY, data=as_data(existing=existing, new=new))
            return self._verified(json_object(self._ask(prompt)), existing, new)
        except LlmError as error:
            return _refused(str(error))
        except Exception as error:  # noqa: BLE001 - `ask` is the caller's code, and may raise anything
            # Only the type is kept, since a foreign message can hold a key.
            return _refused(f"the consolidation failed with {type(error).__name__}")

    def _verified(self, answer: dict[str, object], existing: str, new: str) -> Resolution:
        """Return the model's answer as a resolution, refusing a merge that fails a check."""
        verdict, merged = str(answer.get("verdict")).strip().lower(), answer.get("merged_body")
        if verdict == "contradicting":
            return Resolution("contradicting")
        if verdict != "related":
            return _refused("the LLM's reply held no known verdict")
        if not isinstance(merged, str) or not (merged := merged.strip()):
            return _refused("the LLM's reply held no merged text")
        if len(merged) > self.MAX_MERGED_BODY:
            return _refused(f"the merged text is longer than {self.MAX_MERGED_BODY:,} characters")
        if failure := merge_flaw(existing, new, merged) or _disagreement(existing, new):
            return _refused(failure)
        return Resolution("related", merged)


def _refused(failure: str) -> Resolution:
    return Resolution("contradicting", failure=failure)


def _disagreement(existing: str, new: str) -> str | None:
    """Return why the claims plainly conflict, or None.

    Such claims can be joined without losing a word, and must not be.
    """
    before, after = dict.fromkeys(sentences(existing)), dict.fromkeys(sentences(new))
    for prior, incoming in product(before, after):
        by_rule = None if incoming in before else compare(prior, incoming)
        if by_rule and by_rule.sure and by_rule.comparison.verdict == "conflict":
            return f"the merged text joins claims that conflict ({by_rule.comparison.reason})"
    return None
