"""A pretrained network's features."""

from wildact.settings.base import Settings


class NetworkSettings(Settings):
    pass
