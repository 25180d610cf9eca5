"""The default values, as config.yaml gives them."""

from typing import Any

import yaml

from wildact.core.installation import WORKFLOW_ROOT


def defaults() -> dict[str, Any]:
    return yaml.safe_load((WORKFLOW_ROOT / "config.yaml").read_text(encoding="utf-8"))
