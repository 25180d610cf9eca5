"""Shapovalova's candidate regions."""

from wildact.settings.base import Settings


class ObjectnessSettings(Settings):
    pass
