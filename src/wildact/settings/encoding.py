"""One entry of `encodings`."""

from wildact.settings.base import Settings


class EncodingSettings(Settings):
    pass
