"""Plant copies among a data set's clips, and count those found and the takes joined by mistake.

It needs FFmpeg's command. With `--window`, each video is cut into takes of that many seconds, which
count as different files.
"""

import argparse
import subprocess
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from wildact.core.clip import Source
from wildact.dataset.reading import read_clips
from wildact.model.copies import find_copies
from wildact.settings.config import load_config
from wildact.video.footage import Footage
from wildact.video.inspection import inspect
from wildact.video.thumbnails import Thumbnails, take_thumbnails

WORKING = load_config({}).working
# Each is also encoded anew.
COPIES = {
    "re-encoded": "",
    "half the size": ",scale=trunc(iw/4)*2:-2",
    "two thirds of the rate": ",fps=source_fps*2/3",
    "a fifth cut off": ",trim=start_frame={fifth},setpts=PTS-STARTPTS",
    "brighter, in bars": ",eq=brightness=0.06:contrast=1.1,pad=iw:ih+64:0:32",
}


def takes(sheet: Path, window: float | None) -> list[Footage]:
    found = []
    for clip in read_clips(sheet, None, []):
        whole = inspect(clip.source, WORKING)
        count = max(int(whole.times[-1] / window), 1) if window else 1
        found += [whole.part(whole.chunk(number, count)) for number in range(count)]
    return found


def copy_of(take: Footage, filters: str, folder: str) -> Thumbnails:
    cut = f"trim=start_frame={take.frames[0]}:end_frame={take.frames[-1] + 1},setpts=PTS-STARTPTS"
    options = ["-vf", cut + filters.format(fifth=len(take.frames) // 5), "-crf", "26"]
    target = f"{folder}/copy.mp4"
    command = ["ffmpeg", "-v", "error", "-y", "-i", take.source.video, *options, target]
    subprocess.run(command, check=True)
    return take_thumbnails(inspect(Source(target), WORKING))


def search(pieces: list[Thumbnails]) -> tuple[list[tuple[int, int]], float]:
    started = time.process_time()
    pairs = find_copies(len(pieces), pieces.__getitem__, list(map(str, range(len(pieces)))))
    return pairs, time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path)
    parser.add_argument("--window", type=float)
    parser.add_argument("--planted", type=int, default=20, help="of each kind")
    options = parser.parse_args()
    footage = takes(options.sheet, options.window)
    pieces = list(map(take_thumbnails, footage))
    (joined, seconds), (_, quarter) = search(pieces), search(pieces[::4])
    print(f"{len(pieces)} takes in {seconds:.2f} CPU s, a quarter of them in {quarter:.2f}")
    print(f"{len(joined)} pairs joined:")
    for pair in joined:
        print("  ", *(f"{Path(footage[n].source.video).name}:{footage[n].frames[0]}" for n in pair))

    planted = {}
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        for kind, filters in COPIES.items():
            for number in rng.permutation(len(footage))[: options.planted].tolist():
                planted[number, len(pieces)] = kind
                pieces.append(copy_of(footage[number], filters, folder))
    families = DisjointSet(range(len(pieces)))
    for pair in search(pieces)[0]:
        families.merge(*pair)
    found = Counter(kind for pair, kind in planted.items() if families.connected(*pair))
    for kind, count in Counter(planted.values()).items():
        print(f"{kind}: found {found[kind]} of {count}")


if __name__ == "__main__":
    main()
