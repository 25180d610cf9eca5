"""Dense HOG3D."""

from wildact.settings.base import Settings


class Hog3dSettings(Settings):
    pass
