"""A trained model aboard: an ONNX file whose input layout must match the code's."""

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


class Network:
    def __init__(self, folder: Path, layout: Sequence[str]) -> None:
        # onnxruntime reads this as it is imported, and would otherwise report its use.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        path = folder / MODEL_FILE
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
        self.version = hashlib.sha256(content).hexdigest()[:12]
        if (found := self.metadata.get("format")) != FORMAT:
            raise UserError(f"{path}: model format {found}, but this release reads {FORMAT}")
        if self.metadata.get("layout") != json.dumps(list(layout)):
            raise UserError(f"{path}: its input layout differs from this release's; train it again")
        self._input = self._session.get_inputs()[0].name

    def __call__(self, inputs: Array) -> Array:
        return self._session.run(None, {self._input: inputs.astype(np.float32, copy=False)})[0]
