"""Write one chunk's video with its behaviours, their evidence and the timeline around it."""

from functools import lru_cache

import pyarrow as pa

from wildact.model.finding import load_finder
from wildact.model.recipe import Recipe
from wildact.model.samples import load_codebooks
from wildact.report.annotated_bouts import write_annotated_chunk
from wildact.timeline.evidence import evidence_boxes
from wildact.timeline.model import BoutModel
from wildact.timeline.timeline import read_timeline
from wildact.workflow.order import Order

REJECTED_AS = pa.schema([("start", pa.float64())])

# A recording's chunks follow each other in a batch.
read_cached = lru_cache(maxsize=1)(read_timeline)


def run(order: Order) -> None:
    head = Recipe.from_dict(order.params.recipe).heads["label"]
    timeline, about = read_cached(order.input.timeline)
    codebooks = load_codebooks(head, order.input.codebooks)
    finder = load_finder(order.input.classifiers, about["fold"], codebooks, 0)
    feature = next(iter(codebooks))
    features = order.open_features(order.input.descriptors)
    directions = finder.directions(feature) if isinstance(finder, BoutModel) else None

    whole = order.footage()
    chunk = whole.part(order.frames)
    boxes = evidence_boxes(timeline, chunk, features, codebooks[feature], directions)
    write_annotated_chunk(order.outputs[1].path, chunk, timeline, boxes)
    # Written last: its key vouches for the video.
    order.output.write(REJECTED_AS, [], {"start": chunk.shown[0] - whole.shown[0]})
