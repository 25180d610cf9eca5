"""`wildact predict`."""

import multiprocessing
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pyarrow as pa

from wildact.cli.annotate import write_annotated
from wildact.cli.terminal import count, say, say_rejected
from wildact.core.clip import Clip, Layout
from wildact.core.errors import ClipRejected
from wildact.dataset.ids import folder_name
from wildact.dataset.reading import read_clips
from wildact.model.file import Model, read_model
from wildact.model.predictor import Predictor
from wildact.model.recogniser import Verdict
from wildact.model.rejections import rejected_table
from wildact.model.tables import evidence_table, predictions_table
from wildact.storage.artifact import Artifact
from wildact.storage.spreadsheet import write_csv
from wildact.storage.without_pandas import spare_pandas
from wildact.workflow.folder import lock
from wildact.workflow.recipe import Recipe
from wildact.workflow.survey import Facts, frame_size, survey

# A second process pays for its imports only when it has this many frames to work on.
_FRAMES_A_PROCESS = 150

_read_model = cache(read_model)


@dataclass(frozen=True)
class Labeller:
    """Small enough to send to other processes, each of which loads the model once."""

    model: Path
    scratch: str
    annotated: Path | None

    def __call__(self, clip: Clip, facts: Facts) -> Verdict | ClipRejected:
        try:
            verdict, footage = _predictor(self.model, self.scratch).judge(clip, facts)
        except ClipRejected as reason:
            return reason
        if self.annotated:
            path = self.annotated / f"{folder_name(clip.id)}.evidence.mp4"
            write_annotated(path, footage, verdict, clip.label)
        return verdict


def predict(
    model_path: Path, paths: list[Path], out: Path, draw: bool, layout: Layout | None, cores: int
) -> None:
    spare_pandas()
    model = _read_model(model_path)
    Recipe.from_dict(model.recipe).check_installed()
    notes: list[str] = []
    clips = read_clips(paths, layout, notes)
    for note in notes:
        say(note)
    lock(out.absolute())
    clips, facts = _packed_as_in_training(clips, model)

    verdicts, rejected = {}, {}
    width = min(max(len(clip.id) for clip in clips), 40)
    with TemporaryDirectory(prefix="wildact-") as scratch:
        labeller = Labeller(model_path, scratch, out / "annotated" if draw else None)
        for clip, result in zip(clips, _label_all(labeller, clips, facts, cores), strict=True):
            if isinstance(result, ClipRejected):
                rejected[clip.id] = str(result)
            else:
                verdicts[clip.id] = result
                say(f"{clip.id:<{width}}  {result.probability:.2f}  {result.predicted}")

    labels = {clip.id: clip.label for clip in clips}
    _write(out / "predictions", predictions_table(verdicts, model.classes, labels, {}))
    _write(out / "evidence", evidence_table(verdicts))
    _write(out / "rejected", rejected_table(rejected))
    say(f"Labelled {count(len(verdicts), 'clip')}: {out / 'predictions.csv'}")
    say_rejected(rejected, out / "rejected.csv")
    if not verdicts:
        sys.exit(1)


def _packed_as_in_training(clips: list[Clip], model: Model) -> tuple[list[Clip], list[Facts]]:
    """A file that names no layout, and has the packed training files' size, is packed like them."""
    facts = survey(clips)
    assumed = {
        clip.id: replace(clip, source=replace(clip.source, layout=layout))
        for clip in clips
        if facts[clip.id].stereo is False
        and (layout := model.packings.get(frame_size(clip, facts[clip.id])))
    }
    if assumed:
        layouts = " or ".join(sorted({str(clip.source.layout) for clip in assumed.values()}))
        clips_taken = count(len(assumed), "clip")
        say(f"Taking {clips_taken} as {layouts} stereo, like the training files of that size.")
    facts |= survey(list(assumed.values()))
    return [assumed.get(clip.id, clip) for clip in clips], [facts[clip.id] for clip in clips]


def _label_all(
    labeller: Labeller, clips: Sequence[Clip], facts: Sequence[Facts], cores: int
) -> Iterator[Verdict | ClipRejected]:
    processes = min(cores, len(clips), sum(fact.frames for fact in facts) // _FRAMES_A_PROCESS)
    if processes < 2:
        yield from map(labeller, clips, facts)
    else:
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(processes, context, spare_pandas) as pool:
            yield from pool.map(labeller, clips, facts)


@cache
def _predictor(model: Path, scratch: str) -> Predictor:
    return Predictor(_read_model(model), Path(mkdtemp(dir=scratch)))


def _write(stem: Path, table: pa.Table) -> None:
    Artifact(stem.with_suffix(".parquet")).write(table.schema, [table])
    write_csv(stem.with_suffix(".csv"), table)
