"""Hadfield's motion descriptors."""

from wildact.settings.base import Settings


class Motion3dSettings(Settings):
    pass
