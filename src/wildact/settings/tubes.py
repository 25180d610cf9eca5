"""Candidates that follow what moves."""

from wildact.settings.base import Settings


class TubeSettings(Settings):
    pass
