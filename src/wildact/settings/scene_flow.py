"""Scene flow."""

from wildact.settings.base import Settings


class SceneFlowSettings(Settings):
    pass
