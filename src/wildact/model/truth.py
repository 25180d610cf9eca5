"""Puts an observation on its recording's clock."""

from dataclasses import replace

import numpy as np

from wildact.annotations.observation import Observation
from wildact.core.clip import END_SLACK_S
from wildact.core.errors import WildactError
from wildact.video.footage import Footage

# How much longer a file may be than its header says.
_HEADER_DOUBT = 0.1


def on_footage(observation: Observation, footage: Footage, file_seconds: float) -> Observation:
    """In seconds as a player shows them. What lies past the file's end is a mistake."""
    if observation.in_frames:
        observation = _in_seconds(observation, footage)
    end, slack = footage.span[1], END_SLACK_S
    # With an `end` of its own, the recording is a part of its file, and the rest was never read.
    if end == footage.source.end:
        if file_seconds + slack < end:  # the header is plainly wrong
            return observation
        end, slack = file_seconds, slack + _HEADER_DOUBT * file_seconds
    for bout in observation.bouts:
        if bout.end > end + slack:
            raise WildactError(
                f"{bout.origin}: {bout.label!r} lasts until {bout.end:g} s, but "
                f"{observation.name} ends at {end:g} s: check that it is the video that was "
                "scored, and that times are in seconds"
            )
    return observation


def _in_seconds(observation: Observation, footage: Footage) -> Observation:
    """Frames outside the footage are taken to go on at its mean rate."""
    numbers = np.append(footage.frames, footage.frames[-1] + 1)
    times = np.append(footage.shown, footage.span[1])
    step = (times[-1] - times[0]) / len(footage.frames)

    def seconds(frame: float) -> float:
        place = int(np.clip(frame - numbers[0], 0, len(numbers) - 1))
        return round(float(times[place] + (frame - numbers[place]) * step), 6)

    bouts = [b._replace(start=seconds(b.start), end=seconds(b.end)) for b in observation.bouts]
    watched = observation.watched and [(seconds(a), seconds(b)) for a, b in observation.watched]
    return replace(observation, bouts=bouts, watched=watched, in_frames=False)
