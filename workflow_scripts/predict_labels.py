"""Label each held-out clip with the model that did not train on it, and find its evidence."""

from functools import lru_cache

from wildact.core.clip import Source
from wildact.dataset.media import as_text
from wildact.evaluation.advice import background_notes
from wildact.model.recipe import Recipe
from wildact.model.recogniser import Recogniser, Verdict, evidence_table, predictions_table
from wildact.model.rejections import check_share, usable
from wildact.model.spans import FINAL, leave_unscored, read_spans
from wildact.storage.results import with_own_columns
from wildact.storage.state import read_state
from wildact.video.footage import read_footage
from wildact.workflow.order import Order


def run(order: Order) -> None:
    params, given = order.params, order.input
    recipe = Recipe.from_dict(params.recipe)
    spans = {span.clip: span for span in read_spans(given.spans)} if given.spans else {}
    rows = {}
    for folder, clip in params.clips:
        span = spans.get(clip["id"])
        if span is None or span.split == "test" or span.fold is not None:
            known = {"clip": clip["id"], "fold": span and span.fold, "folder": folder}
            rows[clip["id"]] = clip | known | {"video": as_text(clip["source"]["video"])}
    files = order.by_clip(given.footage, given.encodings, given.regions)
    for path in given.evidence:
        files[path.stem]["evidence"] = [path]
    classifiers = {path.stem: path for path in given.classifiers}

    # Clips come fold by fold, and one model at a time bounds the memory.
    @lru_cache(maxsize=1)
    def recogniser(fold: int | None) -> Recogniser:
        name = FINAL if fold is None else fold
        states = {role: read_state(classifiers[f"{role}.{name}"]) for role in recipe.heads}
        return Recogniser(recipe, given.codebooks, states)

    def judge(row: dict) -> Verdict:
        own = files[row["folder"]]
        footage = read_footage(own.pop("footage")[0], Source(**row["source"]))
        row["start"], row["end"] = footage.span
        # A fold that holds out all of a class cannot have learned it.
        known = row["label"] in recogniser(row["fold"]).classes
        row["scored"] = known and (row["clip"] in spans or not given.spans)
        return recogniser(row["fold"]).judge(footage, own)

    by_fold = sorted(rows, key=lambda clip: str(rows[clip]["fold"]))
    verdicts, rejected = usable({clip: rows[clip] for clip in by_fold}, judge)
    if params.max_rejected_share is not None:
        check_share(rejected, params.total, "clips", params.max_rejected_share)

    verdicts = {clip: verdicts[clip] for clip in rows if clip in verdicts}
    notes = leave_unscored([rows[clip] for clip in verdicts if clip in spans])
    notes += background_notes(
        [v.on_subjects for v in verdicts.values() if v.on_subjects is not None]
    )
    predictions = predictions_table(verdicts, recogniser(None).classes, rows)
    predictions = with_own_columns(predictions, {c: row["columns"] for c, row in rows.items()})
    evidence = evidence_table(verdicts)
    left_out = sum(rows[clip]["label"] is not None for clip in rejected)
    order.outputs[1].write(evidence.schema, [evidence])
    info = {"rejected": rejected, "left_out": left_out, "notes": notes}
    order.output.write(predictions.schema, [predictions], info)
