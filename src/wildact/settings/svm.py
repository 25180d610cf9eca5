"""A whole-clip entry of `classifiers`."""

from wildact.settings.base import Settings


class SvmSettings(Settings):
    pass
