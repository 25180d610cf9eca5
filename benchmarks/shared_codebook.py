"""Does one codebook for all folds flatter a cross-validated score?

It takes the tracks of a finished run, and scores them both ways on the same folds.
"""

import argparse
from pathlib import Path

import numpy as np
from commands import rows_of

from wildact.classifiers import svm
from wildact.classifiers.folds import assign_folds, held_out_accuracy, held_out_scores
from wildact.dataset.ids import folder_name
from wildact.encoding.codebooks import encode, fit_codebook
from wildact.encoding.encoded import Sample
from wildact.features.tracks.describe import mirror
from wildact.settings.config import load_config
from wildact.storage.features import FeatureFile

CONFIG = load_config({})


def accuracies(files: list[FeatureFile], labels: np.ndarray, groups: np.ndarray, seed: int) -> list:
    def encoded(training: np.ndarray) -> np.ndarray:
        sample = [files[n] for n in np.flatnonzero(training)]
        codebook = fit_codebook(sample, CONFIG.encodings["fisher"], seed)
        return np.array([Sample({"tracks": encode(f, [codebook], None)[0]}) for f in files])

    def score(held: np.ndarray, training_labels: np.ndarray) -> np.ndarray:
        settings = CONFIG.classifiers["linear_svm"]
        return np.stack(
            [
                svm.fit(x[~held], training_labels, groups[~held], settings, seed).scores(x[held])
                for x in (shared, encoded(~held))
            ]
        )

    shared = encoded(np.ones(len(files), bool))
    tables = held_out_scores(labels, assign_folds(labels, groups, CONFIG.folds, seed), score, 2)
    return [100 * held_out_accuracy(table, labels) for table in tables]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path)
    parser.add_argument("results", type=Path, help="of `recommended` on that sheet")
    parser.add_argument("--every", type=int, default=1, help="take every n-th clip of each class")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    rows = [
        row for row in rows_of(options.sheet.resolve(), options.every) if row["split"] == "train"
    ]
    folders = (options.results / "clips" / folder_name(row["clip"]) for row in rows)
    files = [FeatureFile(folder / "descriptors/tracks.parquet", mirror) for folder in folders]
    labels, groups = (
        np.unique([r[c] for r in rows], return_inverse=True)[1] for c in ("label", "group")
    )
    found = np.array([accuracies(files, labels, groups, seed) for seed in range(options.seeds)])
    gains = found[:, 0] - found[:, 1]
    print(
        f"{len(rows)} clips: shared {found[:, 0].mean():.1f}, one for each fold "
        f"{found[:, 1].mean():.1f}; the difference is {gains.mean():+.1f}, with a standard error "
        f"over seeds of {gains.std(ddof=1) / len(gains) ** 0.5:.1f}"
    )


if __name__ == "__main__":
    main()
