import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.workflow import make_clips, rows_of, snakemake, write_sheet

from wildact.core.errors import ClipRejected
from wildact.features.own import read_own_features


def write_own(path, vectors):
    count = len(vectors)
    columns = {"frame": np.arange(count) % 12, "x": [64.0] * count, "y": [48.0] * count}
    pq.write_table(pa.table(columns | {"vector": list(vectors)}), path)
    return path


def test_own_descriptors_go_through_encodings_classifiers_and_cross_validation(tmp_path):
    rows = make_clips(tmp_path, train=4, test=0) + make_clips(tmp_path, ["up"], train=1, test=0)
    random = np.random.default_rng(0)
    for row in rows:
        centre = 5.0 * (np.array(["across", "down", "up"]) == row["label"])
        write_own(tmp_path / f"{row['clip']}.parquet", centre + random.normal(size=(40, 3)))
        del row["split"]
    experiments = {
        "mine": {"features": ["pose"], "encoding": "fisher", "classifier": "rbf_svm"},
        "latent": {
            "features": ["pose"],
            "encoding": "hog3d_words",
            "classifier": "lsvm",
            "regions": ["tubes"],
        },
    }
    snakemake(
        cwd=tmp_path,
        dataset=str(write_sheet(tmp_path / "clips.csv", rows)),
        own_features={"pose": "{clip}.parquet"},
        experiments=experiments,
        run=list(experiments),
        folds=2,
    )
    for name in experiments:
        predictions = rows_of(tmp_path / f"out/experiments/{name}/predictions.parquet")
        assert len(predictions) == 9
        # The one clip of `up` is held out with its whole class.
        assert all(row["predicted"] == row["label"] for row in predictions if row["label"] != "up")
        assert np.isfinite([row["score_up"] for row in predictions]).all()
        assert name in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("vectors", "cause"),
    [
        ([[1.0, 2.0], [3.0]], "not all of one length"),
        ([[1.0], None], "not all of one length"),
        ([[1.0, float("nan")]], "missing or infinite"),
        ([[1.0, None]], "missing or infinite"),
        (["text"], "cannot be read"),
    ],
)
def test_a_bad_file_is_rejected_with_the_cause(tmp_path, vectors, cause):
    with pytest.raises(ClipRejected, match=cause):
        list(read_own_features(write_own(tmp_path / "a.parquet", vectors)))
