"""An experiment, resolved for mono or for stereo clips. A model file holds one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from wildact.networks.extra import require
from wildact.workflow.tables import CANDIDATES, FEATURES, Kind


@dataclass(frozen=True)
class Head:
    """One classifier: the encoding of each of its features, and its sources of candidates."""

    encodings: dict[str, str]
    regions: list[str]
    classifier: str


@dataclass(frozen=True)
class Recipe:
    """The head `label` gives the label. The evidence comes from the last head that has regions."""

    name: str
    heads: dict[str, Head]

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        return cls(fields["name"], {role: Head(**head) for role, head in fields["heads"].items()})

    @property
    def features(self) -> list[str]:
        return _unique(name for head in self.heads.values() for name in head.encodings)

    @property
    def regions(self) -> list[str]:
        return _unique(name for head in self.heads.values() for name in head.regions)

    @property
    def codebooks(self) -> list[tuple[str, str]]:
        """Each pair of a feature and an encoding."""
        pairs = (pair for head in self.heads.values() for pair in head.encodings.items())
        return list(dict.fromkeys(pairs))

    @property
    def kinds(self) -> list[Kind]:
        """Those of the package; the user's own features have none."""
        features = [FEATURES[name] for name in self.features if name in FEATURES]
        return features + [CANDIDATES[name] for name in self.regions]

    @property
    def stereo(self) -> bool:
        return any(kind.stereo for kind in self.kinds)

    def check_installed(self) -> None:
        if any(kind.pretrained for kind in self.kinds):
            require()


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
