"""What every section shares."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Frozen, and strict about names, so that a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def settings_for(function: Callable, sections: Sequence[Mapping[str, Any]]) -> list[Settings]:
    """Plain config sections, as the kinds of settings that `function` takes, in order."""
    hints = get_type_hints(function).values()
    kinds = [hint for hint in hints if isinstance(hint, type) and issubclass(hint, Settings)]
    return [kind(**section) for kind, section in zip(kinds, sections, strict=True)]
