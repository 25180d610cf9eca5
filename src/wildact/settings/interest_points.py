"""Interest points."""

from wildact.settings.base import Settings


class InterestPointSettings(Settings):
    pass
