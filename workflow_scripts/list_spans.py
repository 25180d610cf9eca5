"""Turn the labelled clips into spans, and divide those for scoring."""

from wildact.core.clip import Clip
from wildact.dataset.ids import folder_name
from wildact.dataset.leakage import separate_copies
from wildact.model.spans import Span, with_folds, write_spans
from wildact.storage.artifact import read_artifact, read_header
from wildact.workflow.order import Order


def run(order: Order) -> None:
    clips = {row["id"]: Clip.from_row(row) for _, row in order.params.clips}
    copies = read_artifact(order.input.copies)[0].to_pylist()
    notes: list[str] = []
    pairs = [(clips[pair["clip"]], clips[pair["copy"]]) for pair in copies]
    kept, left_out = separate_copies(list(clips.values()), pairs, notes)

    files = order.by_clip(order.input.footage)
    spans = []
    for clip in kept:
        # A rejected clip has no frames, and is left out when its encodings are read.
        extent = read_header(files[folder_name(clip.id)]["footage"][0]).info.get("extent", {})
        frames = extent.get("first_frame", 0), extent.get("last_frame", -1)
        spans.append(Span(clip.id, str(clip.label), clip.group, clip.split or "train", *frames))
    if order.params.folds:
        spans = with_folds(spans, order.params.folds, order.params.seed, notes)
    elif not any(span.split == "test" for span in spans):
        notes.append("No test clip has a label, so there is no score.")
    write_spans(order.output, spans, notes, left_out)
