"""An entry of `classifiers` from Shapovalova's family."""

from wildact.settings.base import Settings


class LatentSettings(Settings):
    pass
