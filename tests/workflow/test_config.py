import pytest
import yaml
from support.workflow import ROOT

from wildact.core.errors import WildactError
from wildact.model.recipe import Material, check_experiments, resolve
from wildact.settings.config import load_config


def checked(overrides):
    config = load_config(overrides)
    check_experiments(config)
    return config


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"datset": "x"}, "unknown key 'datset' .did you mean 'dataset'"),
        ({"working": {"FPS": 3}}, "unknown key 'working.FPS' .did you mean 'fps'"),
        ({"experiments": {"hof": {"clasifier": "x"}}}, "experiments.hof.clasifier"),
        ({"seed": "many"}, "'seed' is 'many'"),
        ({"working": {"fps": "12,5"}}, "'working.fps' is '12,5'"),
        ({"working": 3}, "'working' is 3"),
        ({1: 2}, "unknown key '1'"),
        ({"run": "hoff"}, "unknown experiment 'hoff' .did you mean 'hof'"),
        ({"experiments": {"a/b": {}}}, "experiments.a/b"),
        ({"experiments": {"hof": {"features": ["track"]}}}, "unknown feature 'track'"),
        ({"experiments": {"hof": {"encoding": {"hog3d": "fisher"}}}}, "no entry for 'hof'"),
        ({"experiments": {"hof": {"classifier": "sclsvm"}}}, "needs `regions`"),
        ({"experiments": {"hof": {"regions": ["tubes"]}}}, "is not latent"),
        ({"own_features": {"hof": "{clip}.parquet"}}, "built-in"),
        ({"own_features": {"pose": "all.parquet"}}, "own_features.pose"),
    ],
)
def test_a_mistake_is_named(overrides, message):
    with pytest.raises(WildactError, match=message):
        checked(overrides)


def test_values_may_come_as_the_command_line_gives_them():
    config = checked({"results": 2024, "working": {"fps": "12.5"}, "run": "hof, hog3d_svm"})
    assert (config.results, config.working.fps, config.run) == ("2024", 12.5, ["hof", "hog3d_svm"])


def test_an_empty_heading_changes_nothing():
    assert checked({"working": None, "experiments": {"hof": None}}) == checked({})


def test_stereo_features_join_only_on_stereo_clips():
    config = checked({})
    assert not resolve(config, "recommended", Material(stereo=False)).stereo
    assert resolve(config, "recommended", Material(stereo=True)).stereo


@pytest.mark.parametrize("paper", ["hadfield2014", "shapovalova2012"])
def test_presets_are_valid(paper):
    assert checked(yaml.safe_load((ROOT / f"presets/{paper}.yaml").read_text())).paper == paper
