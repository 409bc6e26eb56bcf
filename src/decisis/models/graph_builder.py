"""Builds the ONNX graph of a transformer, with its products in eight bits."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from decisis.models.runtime import Floats
from decisis.models.weights import WIDTH, Parts

_CONTRIB = "com.microsoft"


class GraphBuilder:
    """Collects the nodes and constants of a graph. Tensors are passed around by name."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add a node and return the name of its output. An input that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array = np.array(value, np.int64) if isinstance(value, int | list) else value
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        """Apply a weight and a bias to x in full precision, and return the result."""
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def project(self, x: str, spread: Floats | None, *linears: tuple[Floats, Floats]) -> list[str]:
        """Apply each (weight, bias) to x, and return the names of the results.

        Given `spread`, the (mean, deviation) of x's channels, the products are computed in eight bits.
        A few channels are hundreds of times larger than the rest, so plain quantisation ruins this model.
        Here their size moves into the weights, and each token gets its own scale. That also makes a
        pair's result independent of its batch.
        """
        if spread is None:
            return [self.linear(x, *each) for each in linears]
        mean, deviation = spread
        columns = np.sqrt(np.mean([np.square(weight).mean(axis=0) for weight, _ in linears], axis=0))
        size = np.sqrt((deviation + np.median(deviation)) / columns)
        even = self.op("Mul", self.op("Sub", x, mean), 1 / size)
        peak = self.op("ReduceMax", self.op("Abs", even), axes=[2])
        step = self.op("Mul", peak, np.full(1, 1 / 127, np.float32))
        one, zero = np.array(1, np.float32), np.array(128, np.uint8)
        small = self.op("QuantizeLinear", self.op("Div", even, step), one, zero)
        outputs = []
        for weight, bias in linears:
            # Seven bits for weights: on processors without VNNI, eight would overflow the sums.
            scales = np.abs(weight * size).max(axis=1) / np.float32(63)
            packed = np.rint(weight * size / scales[:, None]).astype(np.int8).T
            y = self.op("MatMulIntegerToFloat", small, packed, one, scales, zero, domain=_CONTRIB)
            outputs.append(self.op("Add", self.op("Mul", y, step), bias + weight @ mean))
        return outputs

    def norm(self, x: str, weights: tuple[Floats, Floats]) -> str:
        """Add a layer normalisation with this (scale, shift), and return its output."""
        return self.op("LayerNormalization", x, *weights, epsilon=1e-7)

    def gelu(self, x: str) -> str:
        """Add the activation function, and return its output."""
        return self.op("Gelu", x, domain=_CONTRIB)

    def heads(self, x: str, count: int) -> str:
        """Reshape (batch, length, width) to (batch, head, length, width of a head)."""
        return self.op("Transpose", self.op("Reshape", x, [0, 0, count, -1]), perm=[0, 2, 1, 3])

    def attend(self, scores: str, value: str) -> str:
        """Mix each head's values by its scores, and join the heads again."""
        mixed = self.op("MatMul", self.op("Softmax", scores, axis=3), value)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])

    def padding(self) -> str:
        """Return what attention adds to its scores: a large negative number for each padding token."""
        masked = self.op("Mul", self.op("Sub", "mask", np.ones(1, np.float32)), np.full(1, 1e4, np.float32))
        return self.op("Unsqueeze", masked, [1, 2])

    def rest_of_layer(self, x: str, attended: str, parts: Parts, spread: Mapping[str, Floats | None]) -> str:
        """Add all of a layer that follows its attention, and return its output."""
        [mixed] = self.project(attended, spread["mix"], parts["mix"])
        x = self.norm(self.op("Add", x, mixed), parts["norm1"])
        [inner] = self.project(x, spread["up"], parts["up"])
        [outer] = self.project(self.gelu(inner), spread["down"], parts["down"])
        return self.norm(self.op("Add", x, outer), parts["norm2"])

    def write(self, path: Path, logits: str) -> None:
        """Write the graph, whose inputs are the word vectors and the mask."""
        self.nodes.append(helper.make_node("Identity", [logits], ["logits"]))
        described = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, ["batch", "length", WIDTH]),
            helper.make_tensor_value_info("mask", TensorProto.FLOAT, ["batch", "length"]),
        ]
        outputs = [helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)]
        model = helper.make_model(
            helper.make_graph(self.nodes, "judge", described, outputs, self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=8,
        )
        path.write_bytes(model.SerializeToString())
