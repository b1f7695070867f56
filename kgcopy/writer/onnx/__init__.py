"""Running a network's passes in ONNX Runtime."""
