"""The model of bouts, on made-up features whose bouts are known."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from wildact.annotations.ethogram import Ethogram
from wildact.annotations.intervals import covers, intersection, intervals
from wildact.annotations.observation import Bout
from wildact.core.features import Extent, LocalFeatures
from wildact.encoding.bins import bin_edges
from wildact.encoding.codebooks import fit_codebook
from wildact.encoding.store import write_encodings
from wildact.evaluation.agreement import score_bouts
from wildact.evaluation.metrics import estimates
from wildact.settings.defaults import defaults
from wildact.settings.encoding import EncodingSettings
from wildact.settings.svm import BoutSettings
from wildact.storage.artifact import Artifact
from wildact.storage.features import FeatureFile, write_features
from wildact.storage.state import flatten, unflatten
from wildact.timeline import tables
from wildact.timeline.context import ladder, scores_of, with_context
from wildact.timeline.model import BoutModel
from wildact.timeline.states import likeliest_path
from wildact.timeline.steps import Steps
from wildact.timeline.targets import Scored
from wildact.timeline.timeline import Timeline
from wildact.timeline.training import fit

FPS = 10
ENCODING = EncodingSettings(**defaults()["encodings"]["steps"] | {"size": 2})
SETTINGS = BoutSettings(**defaults()["classifiers"]["bouts"] | {"dimensions": 12})
# Lengths and pauses in seconds. The first two take turns; the others come on top.
TURNS = {"sleep": (40, 120), "walk": (3, 8)}
ON_TOP = {"twitch": ((0.3, 0.5), (15, 40)), "bark": ((0, 0), (20, 50))}


def script(seconds, rng):
    bouts, time = [], 0
    while time < seconds:
        for label in ("sleep", "walk", "walk", "walk"):
            start = time + rng.uniform(3, 6)
            bouts.append(Bout(start, time := start + rng.uniform(*TURNS[label]), label))
    for label, (lengths, pauses) in ON_TOP.items():
        starts = np.cumsum(rng.uniform(*pauses, 50))
        bouts += [Bout(start, start + rng.uniform(*lengths), label) for start in starts]
    return Ethogram.of(bouts, intervals([0, seconds]))


def described(folder, seed, seconds=300, chunks=1, every=1):
    """A recording's truth, its stand-in footage, and its chunks' features."""
    rng = np.random.default_rng(seed)
    truth, frames = script(seconds, rng), np.arange(seconds * FPS, dtype=np.int32)
    frame = frames[::every].repeat(4)
    signs = [covers(truth[k] + [-0.1, 0.1], frame / FPS) for k in (*TURNS, *ON_TOP)]
    vector = rng.normal(size=(len(frame), 4)) + np.column_stack(signs) * [0.8, 1.5, 3, 4]
    features = LocalFeatures(frame, *rng.uniform(0, 99, (2, len(frame))).astype("f4"), vector)
    ranges = [range(part[0], part[-1] + 1) for part in np.array_split(frames, chunks)]
    footage = SimpleNamespace(
        frames=frames, times=frames / FPS, shown=frames / FPS, span=(0, seconds)
    )
    footage.chunk = lambda number, _: ranges[number]
    files = {}
    for own in ranges:
        path = folder / f"{seed}-{chunks}-{own.start}.parquet"
        kept = features.take((frame >= own.start) & (frame < own.stop))
        write_features(Artifact(path), [kept], Extent(0, 0, 100, 100, 0, int(frames[-1])), None)
        files[path] = FeatureFile(path)
    return truth, footage, files


def stepped(footage, files, codebook):
    paths = [path.with_suffix(".sums") for path in files]
    for number, (file, path) in enumerate(zip(files.values(), paths, strict=True)):
        edges = bin_edges(footage.frames, footage.times, ENCODING, footage.chunk(number, 0))
        write_encodings(Artifact(path), codebook.sum_by_bin(file, edges, None), 0, codebook.width)
    return Steps.of(footage, ENCODING.bin_seconds, {"own": paths})


def trained(folder, groups, **options):
    made = [described(folder, seed, **options) for seed in range(len(groups))]
    codebook = fit_codebook([file for *_, files in made for file in files.values()], ENCODING, 0)
    scored = [
        Scored(stepped(footage, files, codebook), truth, group)
        for (truth, footage, files), group in zip(made, groups, strict=True)
    ]
    return fit(scored, {"own": codebook}, SETTINGS, 0, with_curve=True), codebook


def found_in(timeline):
    watched = intervals([timeline.shown[0, 0], timeline.shown[-1, 1]])
    return Ethogram({label: timeline.bouts(label)[0] for label in timeline.classes}, watched)


@pytest.mark.parametrize("groups", [(0, 1, 2), (0, 0, 0)])
def test_long_short_overlapping_and_point_behaviours_are_found(tmp_path, groups):
    model, codebook = trained(tmp_path, groups)
    truth, footage, files = described(tmp_path, 99, seconds=600)
    found = found_in(timeline := model(stepped(footage, files, codebook)))
    scores = estimates(score_bouts({"a": truth}, {"a": found}, {}, 0)[0])
    assert {k: scores["bout_f1", k].value > 0.7 for k in model.classes} == dict.fromkeys(
        truth.bouts, True
    )
    assert model.points == ["bark"] and not np.diff(found["bark"]).any()
    assert not len(intersection(found["sleep"], found["walk"]))
    assert len(intersection(found["sleep"], found["twitch"]))
    asleep = covers(truth["sleep"], timeline.shown.mean(axis=1))
    chances = timeline.probabilities[:, model.classes.index("sleep")]
    assert chances.mean() == pytest.approx(asleep.mean(), abs=0.05)
    minutes, _ = zip(*model.summary["curve"], strict=True)
    assert np.divide(minutes[1:], minutes[:-1]).tolist() == [2, 2]


def test_chunks_and_storing_change_no_result(tmp_path):
    model, codebook = trained(tmp_path, (0, 1))
    loaded = BoutModel.load(unflatten(*flatten(model.state())), {"own": codebook})
    whole, cut = (stepped(*described(tmp_path, 9, chunks=n)[1:], codebook) for n in (1, 7))
    np.testing.assert_allclose(model(whole).probabilities, loaded(cut).probabilities, atol=1e-3)


def test_a_feature_that_comes_only_every_few_seconds_fills_the_steps_between(tmp_path):
    model, _ = trained(tmp_path, (0, 1), every=25)
    assert model.describer.reaches["own"] > 1.25


def test_scores_equal_the_product_with_the_whole_context(tmp_path):
    _, footage, _ = described(tmp_path, 0, seconds=20)
    steps, rng = Steps.of(footage, 0.2, {"own": [None]}), np.random.default_rng(0)
    values, windows = rng.normal(size=(len(steps), 3)), ladder([0.5, 30])
    inputs = with_context(steps, values, windows, slice(None))
    weights = rng.normal(size=(inputs.shape[1], 2))
    np.testing.assert_allclose(
        scores_of(steps, values, windows, weights), inputs @ weights, atol=1e-5
    )
    np.testing.assert_allclose(inputs[50, 3:6], values[48:50].mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_equals_brute_force(seed):
    logs, leans, changes = (np.random.default_rng(seed).normal(size=s) for s in ((6, 3), 3, (3, 3)))

    def merit(path):
        return 0.7 * (logs + leans)[range(6), path].sum() + changes[path[:-1], path[1:]].sum()

    best = max(product(range(3), repeat=6), key=merit)
    assert tuple(likeliest_path(logs.astype("f4"), leans, 0.7, changes)) == best


def test_a_pause_ends_a_bout_and_summaries_add_up():
    starts = np.append(np.arange(10, 20), np.arange(50, 55)).astype(float)
    present = np.isin(starts, [12, 13, 14, 15, 19, 50])[:, None]
    timeline = Timeline(["x"], [], np.c_[starts, starts + 1], present * np.float32(0.8), present)
    assert timeline.bouts("x")[0].tolist() == [[12, 16], [19, 20], [50, 51]]
    measures = ("count", "seconds", "share", "mean_seconds", "latency")
    whole, absent = (
        [r[m] for m in measures] for r in tables.summary_rows(timeline, "xy", (10, 55))
    )
    assert (whole, absent) == ([3, 6, 0.4, 2, 2], [0, 0, 0, None, None])
    binned = list(tables.summary_rows(timeline, "x", (10, 55), 4))
    assert [(row["count"], row["seconds"]) for row in binned[:3]] == [(1, 2), (0, 2), (1, 1)]
    assert (binned[4]["share"], binned[-1]["bin_end"]) == (None, 55)


def test_the_stretches_to_check_are_the_unsure_and_the_contradicted():
    starts = np.arange(60.0)
    chances = np.select([starts // 10 == 1, starts // 10 == 4], [0.99, 0.5], 0.001)[:, None]
    timeline = Timeline(["x"], [], np.c_[starts, starts + 1], chances, chances > 0.6)
    rows = list(tables.doubtful_rows(timeline, Ethogram({}, intervals([0, 30]))))
    listed = [(row["start"], row["reason"]) for row in tables.most_worth_checking(rows, 5)]
    assert listed == [(40, tables.UNSURE), (10, tables.DISAGREES)]
