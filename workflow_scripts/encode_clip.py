"""Sum one chunk's descriptors under a codebook, by time bin and by candidate region."""

from wildact.core.regions import Regions
from wildact.encoding.bins import bin_edges
from wildact.encoding.store import ENCODINGS, write_encodings
from wildact.model.samples import read_codebook
from wildact.storage.regions import read_regions
from wildact.workflow.order import Order

REJECTED_AS = ENCODINGS


def run(order: Order) -> None:
    features = order.open_features(order.input.descriptors)
    footage, codebook = order.footage(), read_codebook(order.input.codebook)
    sources = [read_regions(path) for path in order.input.regions]
    regions = Regions.concatenate(sources) if sources else None
    edges = bin_edges(footage.frames, footage.times, codebook.settings, order.frames)
    pieces = codebook.sum_by_bin(features, edges, regions)
    write_encodings(order.output, pieces, len(regions or ()), codebook.width)
