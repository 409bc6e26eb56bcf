"""The two local models: where their files come from, and how they run on ONNX Runtime."""
