"""Fit one codebook on a sample of the training clips."""

from wildact.encoding.codebooks import fit_codebook
from wildact.model.rejections import check_share, usable
from wildact.settings.encoding import EncodingSettings
from wildact.storage.state import write_state
from wildact.workflow.order import Order


def run(order: Order) -> None:
    paths = {
        str(p.parents[1].relative_to(order.results / "clips")): p for p in order.input.descriptors
    }
    files, rejected = usable(paths, order.open_features)
    check_share(rejected, len(paths), "training clips", limit=None)
    settings = EncodingSettings(**order.params.encoding)
    codebook = fit_codebook(list(files.values()), settings, order.params.seed)
    write_state(order.output, {"fitted": codebook.state(), "notes": codebook.notes})
