"""Files that ship with the product."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

CONFIG = _ROOT / "config"
MODELS = _ROOT / "models"
REPLAY = _ROOT / "replay"
SYSTEMD = _ROOT / "systemd"
