"""Going on without rejected clips, and knowing when they are too many."""

from collections.abc import Callable, Mapping

import pyarrow as pa

from wildact.core.errors import ClipRejected, WildactError
from wildact.dataset.media import as_text
from wildact.storage.results import REJECTED

_SHOWN = 3


def usable[Given, Made](
    clips: Mapping[str, Given], read: Callable[[Given], Made]
) -> tuple[dict[str, Made], dict[str, str]]:
    """What `read` makes of each clip, and the reason for each that is rejected."""
    made, rejected = {}, {}
    for clip, given in clips.items():
        try:
            made[clip] = read(given)
        except ClipRejected as reason:
            rejected[clip] = str(reason)
    return made, rejected


def check_share(rejected: Mapping[str, str], total: int, what: str, limit: float | None) -> None:
    """Whatever the limit, some clip must be left."""
    if rejected and len(rejected) == total:
        raise WildactError(f"all {total} {what} were rejected. {_examples(rejected)}")
    if limit is not None and len(rejected) > limit * total:
        raise WildactError(
            f"{len(rejected)} of {total} {what} were rejected, and max_rejected_share is "
            f"{limit:g}. {_examples(rejected)}"
        )


def check_classes(labels: Mapping[str, str], rejected: Mapping[str, str], need_all: bool) -> None:
    """A fold of cross-validation can do with any two classes; the final model needs them all."""
    left = {label for clip, label in labels.items() if clip not in rejected}
    lost = sorted(set(labels.values()) - left)
    if lost and (need_all or len(left) < 2):
        causes = {clip: reason for clip, reason in rejected.items() if labels[clip] == lost[0]}
        raise WildactError(f"the class '{lost[0]}' has no training clip left. {_examples(causes)}")


def rejected_table(rejected: Mapping[str, str], videos: Mapping[str, str]) -> pa.Table:
    paths = [as_text(videos[clip]) for clip in rejected]
    return pa.table([list(rejected), list(rejected.values()), paths], schema=REJECTED)


def _examples(rejected: Mapping[str, str]) -> str:
    shown = [f"{clip}: {reason}" for clip, reason in list(rejected.items())[:_SHOWN]]
    more = [f"and {len(rejected) - _SHOWN} more"] if len(rejected) > _SHOWN else []
    return "; ".join(shown + more)
