import pytest

from wildact.core.errors import ClipRejected
from wildact.storage.artifact import Artifact, read_artifact, read_header
from wildact.storage.features import DESCRIPTORS
from wildact.workflow.job import carry_out

TASK = {"outputs": ["a.parquet"], "key": "k", "inputs": {}, "args": {}}


def failing_midway(error):
    def chunks():
        yield DESCRIPTORS.empty_table()
        raise error

    return lambda order: order.output.write(DESCRIPTORS, chunks())


def test_a_bad_clip_is_recorded_and_raised_again_downstream(tmp_path):
    assert carry_out(failing_midway(ClipRejected("cut short")), DESCRIPTORS, tmp_path, TASK)
    assert read_header(tmp_path / "a.parquet").key == "k"
    with pytest.raises(ClipRejected, match="cut short"):
        read_artifact(tmp_path / "a.parquet")


@pytest.mark.parametrize("error", [MemoryError(), ValueError(), OSError(28, "No space left")])
def test_any_other_fault_fails_and_leaves_the_old_file(tmp_path, error):
    Artifact(tmp_path / "a.parquet", "old").write(DESCRIPTORS, [])
    with pytest.raises(type(error)):
        carry_out(failing_midway(error), DESCRIPTORS, tmp_path, TASK)
    assert [read_header(path).key for path in tmp_path.iterdir()] == ["old"]
