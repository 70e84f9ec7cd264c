"""Makes, stores and caches the ONNX form of a model. Only the making needs torch."""
