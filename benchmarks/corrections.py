"""Measures the precision and recall of `corrections` with no LLM: python -m benchmarks.corrections"""

import json
import tempfile
from collections import Counter
from pathlib import Path

from decisis.readers.chats.transcripts import read_corrections
from decisis.text.words import terms

DATA = Path(__file__).parent / "data"


def as_transcript(turns: list[tuple[str, str]]) -> str:
    """Return the (role, text) turns as the JSON lines of a Claude Code transcript."""
    rows = []
    for role, text in turns:
        content = [{"type": "tool_result", "content": text}] if role == "tool" else text
        speaker = "assistant" if role == "assistant" else "user"
        rows.append({"type": speaker, "message": {"role": speaker, "content": content}})
    return "".join(json.dumps(row) + "\n" for row in rows)


def matches(found: str, wanted: str) -> bool:
    """Return whether most of the shorter text's content words are in the other."""
    one, other = set(terms(found)), set(terms(wanted))
    return len(one & other) >= 0.7 * min(len(one), len(other))


def measure(path: Path) -> Counter[str]:
    """Count the rules `taken` from a file and the `right` ones, and the rules `wanted` and those `found`."""
    count: Counter[str] = Counter()
    for conversation in ("\n" + path.read_text("utf-8")).split("\n=== ")[1:]:
        lines = [line.split(": ", 1) for line in conversation.splitlines()[1:] if line.strip()]
        turns = [(role, text.replace("\\n", "\n")) for role, text in lines if role != "lasting"]
        wanted = [text.replace("\\n", "\n") for role, text in lines if role == "lasting"]
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder) / "chat.jsonl").write_text(as_transcript(turns), "utf-8")
            found = [statement.text for statement in read_corrections(file, file.name)]
        count.update(
            taken=len(found),
            right=sum(any(matches(each, span) for span in wanted) for each in found),
            wanted=len(wanted),
            found=sum(any(matches(each, span) for each in found) for span in wanted),
        )
    return count


def main() -> None:
    """Print the precision and recall for each file of conversations."""
    counts = {path.name: measure(path) for path in sorted(DATA.glob("conversations-*.txt"))}
    for name, n in counts.items():
        precision = f"precision {n['right'] / n['taken']:.2f} ({n['right']}/{n['taken']})"
        print(f"{name:28}{precision}  recall {n['found'] / n['wanted']:.2f} ({n['found']}/{n['wanted']})")


if __name__ == "__main__":
    main()
