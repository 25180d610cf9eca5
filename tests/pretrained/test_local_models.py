"""Each family of model, tiny and random, from a folder. These run on a GPU where there is one."""

import json
import shutil

import numpy as np
import pytest
from support.workflow import make_clips, rows_of, wildact, write_config, write_sheet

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


def test_a_models_own_rescaling_is_used_and_a_video_preprocessor_is_read(tmp_path):
    sizes = {"crop_size": 32, "pred_hidden_size": 16, "pred_num_attention_heads": 2}
    save(tmp_path, "AutoModel", "vjepa2", **VISION | sizes | {"pred_num_hidden_layers": 1})
    (tmp_path / "preprocessor_config.json").unlink()
    stated = {"rescale_factor": 1 / 127.5, "offset": True, "do_normalize": False, "crop_size": 32}
    (tmp_path / "video_preprocessor_config.json").write_text(json.dumps(stated))
    embed = embedder(tmp_path, "float32")
    pixels = embed.network.pixels(PICTURES).permute(0, 2, 3, 1).cpu().numpy()
    np.testing.assert_allclose(pixels, PICTURES / 127.5 - 1, atol=1e-6)
    assert embed(PICTURES).shape == (16,)


def test_a_model_refuses_other_weights_and_takes_a_copy_of_its_own(tmp_path):
    folder = save(tmp_path / "net", "AutoModel", "dinov2", **VISION)
    write_sheet(tmp_path / "clips.csv", make_clips(tmp_path, train=2))
    experiment = {"features": ["network"], "encoding": "mean", "classifier": "linear_svm"}
    networks = {"network": {"model": "net", "close_up": False}, "people": {"model": "net"}}
    write_config(tmp_path / "c.yaml", run=["net"], experiments={"net": experiment}, **networks)
    wildact("train", "clips.csv", "--out", "run", "--configfile", "c.yaml", cwd=tmp_path)

    shutil.copytree(folder, tmp_path / "copy")
    weights = bytearray((folder / "model.safetensors").read_bytes())
    weights[-2] ^= 1
    (folder / "model.safetensors").write_bytes(weights)
    command = ["predict", "run/model.wildact", "down2.mp4"]
    refused = wildact(*command, cwd=tmp_path, check=False)
    assert refused.returncode == 1 and "has other weights" in refused.stderr
    wildact(*command, "--network", "copy", cwd=tmp_path)
    [now] = rows_of(tmp_path / "labelled/predictions.parquet")
    then = rows_of(tmp_path / "run/experiments/net/predictions.parquet")[-1]
    assert now["score_down"] == then["score_down"]
