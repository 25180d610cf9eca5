"""Stereo calibration."""

from wildact.settings.base import Settings


class CalibrationSettings(Settings):
    pass
