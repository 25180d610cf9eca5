"""Each family of model, tiny and random, from a folder. These run on a GPU where there is one."""

import json
import shutil

import numpy as np
import pytest

from wildact.core.errors import WildactError
from wildact.settings.stages import NetworkSettings, PeopleSettings

pytestmark = pytest.mark.pretrained

TINY = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
VISION = TINY | {"image_size": 32, "patch_size": 16}
TOWERS = {"text_config": TINY | {"vocab_size": 8}, "projection_dim": 16}
FUSION = {f"mit_{name}": value for name, value in TINY.items()}
EMBEDDERS = {
    "dinov2": VISION,
    "clip": TOWERS | {"vision_config": VISION},
    "videomae": VISION | {"num_frames": 4},
    "xclip": TOWERS | {"vision_config": VISION | FUSION | {"num_frames": 4}},
}
PICTURES = np.random.default_rng(0).integers(256, size=(4, 32, 32, 3), dtype=np.uint8)


def save(folder, architecture, family, **config):
    import torch
    import transformers

    torch.manual_seed(0)
    model = getattr(transformers, architecture).from_config(
        transformers.AutoConfig.for_model(family, **config)
    )
    model.save_pretrained(folder)
    preprocessing = {
        "image_mean": [0.5] * 3,
        "image_std": [0.25] * 3,
        "size": {"shortest_edge": 32},
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessing))
    return folder


def embedder(folder, precision="auto"):
    from wildact.networks.embedder import load_embedder

    return load_embedder(
        NetworkSettings(
            model=str(folder), window_seconds=1, frames=4, close_up=False, precision=precision
        )
    )


def detector(folder, *classes):
    from wildact.networks.detector import load_detector

    rest = {"pixels": 20_000, "interval_seconds": 1, "confidence": 0.3, "count": 1}
    return load_detector(
        PeopleSettings(model=str(folder), classes=classes, precision="auto", **rest)
    )


@pytest.mark.parametrize("family", EMBEDDERS)
def test_each_family_gives_one_unit_vector_in_either_precision(tmp_path, family):
    import torch

    folder = save(tmp_path, "AutoModel", family, **EMBEDDERS[family])
    embed = embedder(folder, "float32")
    assert embed is embedder(folder, "float32")
    assert embed.network.model.device.type == ("cuda" if torch.cuda.is_available() else "cpu")
    assert (embed.frames, embed.side, embed(PICTURES).shape) == (4, 32, (16,))
    assert embed(PICTURES) @ embedder(folder, "bfloat16")(PICTURES) == pytest.approx(1, abs=0.01)
    assert not np.allclose(embed(PICTURES), embed(PICTURES // 2))


def test_a_detector_gives_boxes_inside_the_picture_and_names_its_classes(tmp_path):
    backbone = {"model_type": "resnet", "depths": [1], "hidden_sizes": [8], "embedding_size": 8}
    layers = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "num_queries": 5}
    config = layers | {"backbone_config": backbone, "id2label": {0: "person", 1: "horse"}}
    folder = save(tmp_path, "AutoModelForObjectDetection", "detr", **config)
    boxes, confidences = detector(folder, "horse")(PICTURES[0, :20])
    assert boxes.shape == (5, 4)
    assert (boxes >= 0).all() and (boxes[:, :2] + boxes[:, 2:] <= [32, 20]).all()
    assert ((confidences > 0) & (confidences < 1)).all()
    with pytest.raises(WildactError, match=r"does not detect mouse.*horse, person"):
        detector(folder, "mouse")


def test_weights_that_a_checkpoint_lacks_are_never_random(tmp_path):
    classifier = save(tmp_path / "vit", "AutoModelForImageClassification", "vit", **VISION)
    twin = shutil.copytree(classifier, tmp_path / "twin")
    assert np.array_equal(embedder(classifier)(PICTURES), embedder(twin)(PICTURES))
    deeper = save(tmp_path / "deeper", "AutoModel", "vit", **VISION | {"num_hidden_layers": 2})
    shutil.copy(classifier / "model.safetensors", deeper)
    with pytest.raises(WildactError, match="its weights lack"):
        embedder(deeper)


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(WildactError, match="Cannot load the model"):
        embedder(tmp_path)


def test_a_model_of_the_wrong_sort_is_explained(tmp_path):
    with pytest.raises(WildactError, match="Cannot load the model"):
        detector(save(tmp_path, "AutoModel", "dinov2", **VISION), "person")


def test_a_folders_own_code_is_not_run(tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text("raise AssertionError")
    with pytest.raises(WildactError, match="custom code"):
        embedder(tmp_path)
