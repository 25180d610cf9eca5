from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from scipy.sparse import issparse

from wildact.core.errors import ClipRejected
from wildact.core.features import Extent, LocalFeatures
from wildact.core.regions import Regions
from wildact.encoding.bins import Bins, bin_edges, pool
from wildact.encoding.codebooks import encode, fit_codebook, load_codebook, sample_features
from wildact.encoding.store import EncodingFile, write_encodings
from wildact.settings.defaults import defaults
from wildact.settings.encoding import EncodingSettings
from wildact.storage.artifact import Artifact
from wildact.storage.features import FeatureFile, write_features
from wildact.storage.state import flatten, unflatten

EXTENT = Extent(0, 0, 100, 60, 0, 19)
# The left half, and a region that is never there.
REGIONS = Regions(
    np.array([0]), np.float32([[[0, 0, 50, 60]], [[np.nan] * 4]]), np.ones(2, np.float32)
)
every_method = pytest.mark.parametrize("method", ["words", "fisher", "mean"])


def settings(method, **changes):
    plain = {"size": 5, "dimensions": 4, "whiten": True, "position": 0, "blocks": [[1, 1, 1]]}
    return EncodingSettings(**plain | {"method": method, "root": False, "mirror": False} | changes)


def features(rows, seed=0):
    rng = np.random.default_rng(seed)
    x, y = rng.random((2, rows), np.float32)
    frames = np.sort(rng.integers(20, size=rows, dtype=np.int32))
    return LocalFeatures(frames, 100 * x, 60 * y, rng.integers(256, size=(rows, 9), dtype=np.uint8))


def flip(chunk, extent):
    return replace(chunk, x=extent.width - chunk.x, vector=chunk.vector[:, ::-1])


def dense(rows):
    return rows.toarray() if issparse(rows) else rows


def whole(file, codebook):
    return encode(file, [codebook], None)[0].whole


def binned(file, codebook, path, regions=None):
    """Stored in bins of one frame."""
    edges = bin_edges(np.arange(20), np.arange(20) / 2, codebook.settings)
    pieces = codebook.sum_by_bin(file, edges, regions)
    write_encodings(Artifact(path), pieces, len(regions or ()), codebook.width)
    return EncodingFile(path)


@pytest.fixture
def stored(tmp_path):
    names = count()

    def store(*chunks, mirror=None, channels=None):
        path = tmp_path / f"{next(names)}.parquet"
        write_features(Artifact(path), chunks, EXTENT, channels or {"a": 6, "b": 3})
        return FeatureFile(path, mirror)

    return store


def test_the_default_entries_are_valid():
    assert all(EncodingSettings(**entry) for entry in defaults()["encodings"].values())


@every_method
def test_a_region_or_block_is_encoded_as_a_clip_of_its_own_features(stored, method):
    clip = features(400)
    training = [stored(features(500, 1))]
    plain = fit_codebook(training, settings(method, root=True), 0)
    blocked = fit_codebook(training, settings(method, root=True, blocks=[[2, 1, 1], [1, 1, 2]]), 0)
    [encoded] = encode(stored(clip), [blocked], REGIONS)
    subsets = [clip.x < 50, clip.x >= 50, clip.frame < 10, clip.frame >= 10]
    expected = [whole(stored(clip.take(rows)), plain) for rows in subsets]
    np.testing.assert_allclose(encoded.whole, np.concatenate(expected) / 2, atol=1e-4)
    np.testing.assert_allclose(dense(encoded.regions), [expected[0], 0 * expected[0]], atol=1e-4)
    assert np.linalg.norm(encoded.whole) == pytest.approx(1)
    assert issparse(encoded.regions) == (method == "words")


@every_method
def test_batches_do_not_matter(stored, method):
    chunks = [features(9000, seed) for seed in (1, 2)]
    codebook = fit_codebook([stored(features(500))], settings(method, position=1), 0)
    joined = stored(LocalFeatures.concatenate(chunks))
    np.testing.assert_allclose(whole(stored(*chunks), codebook), whole(joined, codebook), atol=1e-3)


@every_method
def test_a_mirrored_clip_and_its_mirrored_region_encode_the_same(stored, method):
    clip = features(300)
    codebook = fit_codebook(
        [stored(features(500, 1), mirror=flip)], settings(method, position=1), 0
    )
    right_half = replace(REGIONS, boxes=REGIONS.boxes + np.float32([50, 0, 0, 0]))
    [first] = encode(stored(clip, mirror=flip), [codebook], REGIONS)
    [second] = encode(stored(flip(clip, EXTENT), mirror=flip), [codebook], right_half)
    np.testing.assert_allclose(first.whole, second.whole, atol=1e-4)
    np.testing.assert_allclose(dense(first.regions), dense(second.regions), atol=1e-4)


@every_method
@pytest.mark.parametrize(
    ("dtype", "scale"), [("f2", 1), ("f4", 2.0**-70), ("f8", 2.0**200), ("i8", 1000)]
)
def test_type_and_scale_do_not_matter(stored, method, dtype, scale):
    clips = [features(500), features(100, 1)]
    scaled = [replace(clip, vector=clip.vector.astype(dtype) * scale) for clip in clips]
    first, second = (
        whole(stored(test), fit_codebook([stored(train)], settings(method), 0))
        for train, test in (clips, scaled)
    )
    assert first @ second > 0.999


@every_method
def test_position_counts_only_when_asked(stored, method):
    clip = features(300)
    moved = replace(clip, y=clip.y / 10)
    for position in (0, 2):
        codebook = fit_codebook([stored(features(500, 1))], settings(method, position=position), 0)
        agreement = whole(stored(clip), codebook) @ whole(stored(moved), codebook)
        assert (agreement > 0.99) == (position == 0)


@every_method
@pytest.mark.parametrize("rows", [0, 1, 30])
def test_too_few_features_reduce_the_codebook_with_a_note(stored, method, rows):
    codebook = fit_codebook([stored(features(rows)), stored()], settings(method, size=40_000), 0)
    assert bool(codebook.notes) == (method != "mean" or rows == 0)
    assert np.linalg.norm(whole(stored(features(50, 1)), codebook)) == pytest.approx(1)
    [empty] = encode(stored(), [codebook], REGIONS)
    assert not empty.whole.any()
    assert not dense(empty.regions).any()


@every_method
def test_identical_features_give_finite_values(stored, method):
    file = stored(replace(features(400), vector=np.full((400, 9), 7, np.uint8)))
    assert np.isfinite(whole(file, fit_codebook([file], settings(method), 0))).all()


@every_method
def test_codebooks_and_encodings_survive_storage(stored, method, tmp_path):
    file = stored(features(500))
    codebook = fit_codebook([file], settings(method), 0)
    again = load_codebook(unflatten(*flatten(fit_codebook([file], settings(method), 0).state())))
    file = stored(features(300, 1))
    [first] = encode(file, [codebook], REGIONS)
    kept = binned(file, again, tmp_path / "encodings.parquet", REGIONS)
    read = again.encode_span(kept.bins(), 0, 20, kept.regions())
    np.testing.assert_allclose(read.whole, first.whole, atol=1e-5)
    np.testing.assert_allclose(dense(read.regions), dense(first.regions), atol=1e-5)


@every_method
@pytest.mark.parametrize(("first", "stop"), [(0, 20), (0, 4), (4, 12), (12, 20)])
def test_a_span_of_bins_is_a_clip_of_its_own_features(stored, method, tmp_path, first, stop):
    clip = features(600)
    asked = settings(method, root=True, position=1, blocks=[[1, 1, 2], [2, 1, 1]], trend=0.5)
    codebook = fit_codebook([stored(features(500, 1))], asked, 0)
    kept = binned(stored(clip), codebook, tmp_path / "encodings.parquet")
    own = clip.take((clip.frame >= first) & (clip.frame < stop))
    extent = replace(EXTENT, first_frame=first, last_frame=stop - 1)
    write_features(Artifact(tmp_path / "own.parquet"), [own], extent, {"a": 6, "b": 3})
    expected = whole(FeatureFile(tmp_path / "own.parquet"), codebook)
    span = codebook.encode_span(kept.bins(), first, stop)
    np.testing.assert_allclose(span.whole, expected, atol=2e-3)


def test_a_bin_that_a_span_covers_in_part_counts_in_proportion():
    bins = Bins(
        np.array([[0, 4], [4, 8]]), np.float32([[[8, 0]], [[0, 8]]]), np.zeros((2, 6)), np.zeros(2)
    )
    assert pool(bins, 3, 6, settings("mean")).tolist() == [[2, 4]]


def test_only_the_trend_tells_a_clip_from_its_reverse(stored):
    clip = features(400)
    reverse = replace(clip, frame=19 - clip.frame)
    codebook = fit_codebook([stored(features(500, 1))], settings("fisher", trend=1), 0)
    forward, backward = (whole(stored(each), codebook).reshape(2, -1) for each in (clip, reverse))
    np.testing.assert_allclose(forward * [[1], [-1]], backward, atol=1e-4)


def test_features_of_another_width_are_refused(stored):
    codebook = fit_codebook([stored(features(500))], settings("words"), 0)
    narrow = stored(replace(features(5), vector=np.zeros((5, 4))), channels={"a": 4})
    with pytest.raises(ClipRejected, match="4 values"):
        whole(narrow, codebook)


def test_long_clips_do_not_dominate_the_sample(stored):
    files = [
        stored(*[replace(features(rows), vector=np.full((rows, 9), index))] * chunks)
        for index, (rows, chunks) in enumerate([(10, 1), (1000, 1), (9000, 5)])
    ]
    vectors, _ = sample_features(files, 1010, np.random.default_rng(0))
    assert np.bincount(vectors[:, 0]).tolist() == [10, 500, 500]


@every_method
@pytest.mark.parametrize("mirror", [True, "difference"])
def test_the_features_shares_add_up_to_the_score(stored, tmp_path, method, mirror):
    blocks = {"trend": 0.5, "layout": 0.6, "blocks": [[1, 1, 1], [2, 1, 3]]}
    chosen = settings(method, root=True, position=1, mirror=mirror, **blocks)
    codebook = fit_codebook([stored(features(500, 1), mirror=flip)], chosen, 0)
    file = stored(features(300), mirror=flip)
    bins = list(binned(file, codebook, tmp_path / "bins.parquet").bins())
    vector = codebook.encode_span(bins, 0, 20).whole
    along = np.random.default_rng(0).normal(size=len(vector)) + 3 * vector
    [(_, shares)] = codebook.shares(file, codebook.sum_span(bins, 0, 20), 0, 20, along)
    assert shares.sum() == pytest.approx(along @ vector, rel=0.01)


@every_method
def test_the_layout_tells_top_from_bottom_wherever_the_actor_is(stored, method):
    codebook = fit_codebook([stored(features(500, 1))], settings(method, layout=1), 0)
    actor = replace(clip := features(300), x=clip.x / 3, y=clip.y / 2)
    others = replace(actor, x=actor.x + 60, y=actor.y + 25), replace(actor, y=30 - actor.y)
    here, there, upturned = (whole(stored(f), codebook).reshape(3, -1) for f in (actor, *others))
    np.testing.assert_allclose(there, here, atol=1e-3)
    np.testing.assert_allclose(upturned, here * [[1], [-1], [1]], atol=1e-3)


def test_the_mirror_difference_changes_sign_with_the_clip(stored):
    chosen = settings("fisher", mirror="difference", root=True)
    codebook = fit_codebook([stored(features(500, 1), mirror=flip)], chosen, 0)
    clip, flipped = (
        whole(stored(f, mirror=flip), codebook) for f in (features(99), flip(features(99), EXTENT))
    )
    assert clip @ flipped == pytest.approx(-1, abs=1e-4)


def test_ranges_are_the_means_and_deviations_of_what_is_known(stored):
    def measures(rows, seed):
        values = np.random.default_rng(seed).normal(size=(rows, 3)) * [1, 2, 3] + 5
        values[::4, 1] = np.nan
        return stored(replace(features(rows), vector=values), channels={"a": 3}), values

    (training, known), (clip, values) = measures(500, 0), measures(40, 1)
    codebook = fit_codebook([training], settings("ranges", dimensions=None, whiten=False), 0)
    standard = (values - np.nanmean(known, axis=0)) / np.nanstd(known, axis=0)
    mean, spread = np.nanmean(standard, axis=0), np.nanstd(standard, axis=0)
    np.testing.assert_allclose(
        whole(clip, codebook), [*mean - spread, *mean + spread, 1, 0.75, 1], atol=1e-3
    )
