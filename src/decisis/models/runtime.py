"""Opens ONNX Runtime sessions and tokenizers, and groups inputs into batches, for every model."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from decisis.records.errors import ModelError

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(work: Callable[[_Job], _Result], jobs: Sequence[_Job], threads: int) -> list[_Result]:
    """Return the result of `work` for each job, running up to `threads` at once."""
    try:
        pool = futures.ThreadPoolExecutor(threads)
        results = pool.map(work, jobs)
    except RuntimeError:  # There are no pools for a thread that outlives the main one.
        return list(map(work, jobs))
    with pool:
        return list(results)


def open_session(path: Path, *, threads: int = 0, optimise: bool = True, save_to: Path | None = None) -> Any:
    """Return an ONNX Runtime session on the CPU for a graph, with telemetry off. Raises ModelError.

    `threads` limits the threads of each run. `save_to` receives the optimised graph, with its weights in a
    separate file that can be memory-mapped.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read on import, and telemetry is on without it.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    if threads or cores() < (os.cpu_count() or 1):
        options.intra_op_num_threads = threads or cores()  # By default it counts cores that it may not use.
    # Two sessions take turns, and the idle one's spinning threads would starve the other.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if save_to:
        # The level above this one ties the graph to one kind of processor, and a cache may be shared.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(save_to)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "weights")
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its error classes share no narrower base.
        raise ModelError(f"{path} cannot be loaded ({' '.join(str(error).split())[:200]})") from error


def open_prepared(source: Path, folder: Path) -> Any:
    """Return a session for `source`, from an optimised copy in `folder` that loads three times as fast.

    The copy is made if it is missing or damaged. Raises ModelError if `source` cannot be loaded.
    """
    with suppress(ModelError):  # Not prepared yet, or damaged since. Either way it has to be prepared.
        return open_session(folder / "graph.onnx", optimise=False)
    import shutil
    import tempfile

    try:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch) / "prepared").mkdir()
            session = open_session(source, save_to=draft / "graph.onnx")
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
            return session
    except (OSError, ModelError):  # A full disk, or another process was first. The copy is optional.
        return open_session(source)


def open_tokenizer(path: Path) -> Any:
    """Return the file's tokenizer without its padding and truncation, which cost time and hide lost text."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.padding = None
    tokenizer.truncation = None
    return tokenizer.compile()


def batches(rows: Sequence[Sequence[int]], tokens: int) -> Iterator[tuple[list[int], Integers, Integers]]:
    """Yield (positions in `rows`, padded ids, mask) for batches of at most `tokens` tokens.

    Rows of similar length go together, so that little is padding. A longer row is a batch by itself.
    """
    order = sorted(range(len(rows)), key=lambda i: len(rows[i]))
    start = 0
    while start < len(order):
        end, shortest = start + 1, len(rows[order[start]])
        while end < len(order):
            length = len(rows[order[end]])
            if (end - start + 1) * length > tokens or length > shortest * 1.15 + 2:
                break
            end += 1
        chosen = order[start:end]
        ids = np.zeros((len(chosen), len(rows[chosen[-1]])), np.int64)
        mask = np.zeros_like(ids)
        for row, i in enumerate(chosen):
            ids[row, : len(rows[i])] = rows[i]
            mask[row, : len(rows[i])] = 1
        yield chosen, ids, mask
        start = end
