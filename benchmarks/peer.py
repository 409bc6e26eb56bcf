"""Runs mem0 on local Qdrant, with decisis's search model and no LLM. As a script, it searches once."""

import os
import sys
from pathlib import Path

os.environ["MEM0_TELEMETRY"] = "False"
os.environ.setdefault("MEM0_DIR", str(Path(os.environ.get("TMPDIR", "/tmp")) / "mem0-benchmark"))

from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.factory import EmbedderFactory

from decisis.config import model_files
from decisis.models.loader import load_models
from decisis.records.progress import Progress


class SameEmbedder(EmbeddingBase):
    model = load_models(model_files(), Progress()).search

    def embed(self, text, memory_action=None):
        return self.model.embed([text])[0].tolist()

    def embed_batch(self, texts, memory_action="add"):
        return self.model.embed(texts).tolist()


def open_memory(folder: Path) -> Memory:
    EmbedderFactory.provider_to_class["huggingface"] = "benchmarks.peer.SameEmbedder"
    store = {"path": str(folder / "qdrant"), "embedding_model_dims": 384, "on_disk": True}
    return Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {}},
            "vector_store": {"provider": "qdrant", "config": store},
            # Never called, since every add says infer=False.
            "llm": {
                "provider": "openai",
                "config": {"api_key": "none", "openai_base_url": "http://127.0.0.1"},
            },
            "history_db_path": str(folder / "history.db"),
        }
    )


def load(memory: Memory, texts: list[str]) -> None:
    memory.add([{"role": "user", "content": text} for text in texts], user_id="team", infer=False)


def search(memory: Memory, query: str) -> list[dict]:
    return memory.search(query, top_k=10, filters={"user_id": "team"})["results"]


if __name__ == "__main__":
    memory = open_memory(Path(sys.argv[1]))
    found = search(memory, sys.argv[2])
    memory.vector_store.client.close()
    sys.exit(not found)
