"""A trained model aboard: an ONNX file that is fed the inputs that it names."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from onboard.errors import UserError
from onboard.geo import Array

FORMAT = "1"
MODEL_FILE = "model.onnx"


def version_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


class Network:
    """`layout` names the columns that the caller offers. The model takes those that it learned.

    So an input may be added or moved freely, but its name must keep its meaning.
    """

    def __init__(self, folder: Path, layout: Sequence[str], file: str = MODEL_FILE) -> None:
        # onnxruntime reads this as it is imported, and would otherwise report its use.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        path = folder / file
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            content = path.read_bytes()
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}") from None
        except Exception:  # onnxruntime's errors share no narrower base
            raise UserError(f"{path}: corrupt, or not an ONNX model") from None
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.version = version_of(content)
        if (found := self.metadata.get("format")) != FORMAT:
            raise UserError(f"{path}: model format {found}, but this release reads {FORMAT}")
        self.layout: list[str] = json.loads(self.metadata["layout"])
        if unknown := [name for name in self.layout if name not in layout]:
            raise UserError(
                f"{path}: it needs the input {unknown[0]}, which this release does not give to"
                " that kind of model; check the folder, or train it again"
            )
        self._columns = np.array([layout.index(name) for name in self.layout])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, inputs: Array) -> Array:
        taken = inputs.astype(np.float32, copy=False).take(self._columns, axis=1)
        return self._session.run(None, {self._input: taken})[0]
