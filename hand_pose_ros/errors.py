"""The errors that users are meant to read."""


class InputError(ValueError):
    """A file, image or setting cannot be used; the message says why and what to do."""


class CalibrationError(InputError):
    """A calibration is unusable or ambiguous."""
