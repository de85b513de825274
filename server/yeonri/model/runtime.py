"""ONNX Runtime, as every network here runs in it."""

from pathlib import Path

import onnxruntime

# The package turns telemetry off before this import. This call covers a program that imported ONNX Runtime first.
onnxruntime.disable_telemetry_events()


def open_session(graph: Path | bytes) -> onnxruntime.InferenceSession:
    """One core a call: callers run batches side by side, which scales better than splitting each one."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape ever seen
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
