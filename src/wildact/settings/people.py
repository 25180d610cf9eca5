"""Candidates from a person detector."""

from wildact.settings.base import Settings


class PeopleSettings(Settings):
    pass
