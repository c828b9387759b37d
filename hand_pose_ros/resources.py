"""Where the message definitions and presets lie, in a checkout and once installed."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_SHARE = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent

CONFIG = _SHARE / "config"
MESSAGE_DEFINITIONS = _SHARE / "msg"
