"""ONNX Runtime sessions that use one core, or one GPU."""

import importlib.util

import onnxruntime

from schemas.errors import NewsmillError
from transforms.support import storage

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
# The padded size of a batch. A core does best on what fits its cache, and a GPU on a whole article.
BATCH_SIZES = {"cpu": 256, "cuda": 4096}


def _check_device(device: str) -> None:
    """Fails unless this build of ONNX Runtime supports the device."""
    if device not in _PROVIDERS:
        raise NewsmillError(f"Unknown device {device!r}: use cpu or cuda.")
    if device == "cuda" and not (
        _PROVIDERS[device] in onnxruntime.get_available_providers()
        and importlib.util.find_spec("onnx")
    ):
        raise NewsmillError(
            "--device cuda needs an NVIDIA GPU, the onnx package, and onnxruntime-gpu in place of "
            "onnxruntime. Install them, or use --device cpu."
        )


def open_session(path: str, device: str) -> onnxruntime.InferenceSession:
    """Loads a graph. Workers are processes, one a core, so a session gets a single thread."""
    _check_device(device)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # Every batch has a shape of its own.
    content = storage.read_bytes(path)
    if device == "cuda":
        from transforms.annotation.tagger.dequantise import dequantise  # Needs the onnx package.

        content = dequantise(content)
        onnxruntime.preload_dlls()  # Finds CUDA's libraries where pip put them.
    try:
        session = onnxruntime.InferenceSession(content, options, providers=[_PROVIDERS[device]])
    except Exception as error:  # Its error types share no base class.
        raise NewsmillError(f"Cannot load {path}: {error}") from error
    if _PROVIDERS[device] not in session.get_providers():  # It would run on the CPU instead.
        raise NewsmillError("--device cuda: no usable NVIDIA GPU was found. Use --device cpu.")
    return session
