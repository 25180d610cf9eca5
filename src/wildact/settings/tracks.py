"""Features along point tracks."""

from wildact.settings.base import Settings


class TrackSettings(Settings):
    pass
