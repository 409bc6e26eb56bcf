"""Downloads the local models and runs them on ONNX Runtime."""
