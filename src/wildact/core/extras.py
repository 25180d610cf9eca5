"""Libraries that not every installation has. Asking for one imports none of it."""

from importlib.util import find_spec

from wildact.core.errors import WildactError


def require_networks() -> None:
    if not all(find_spec(package) for package in ("torch", "transformers")):
        raise WildactError(
            "Pretrained networks need an optional extra. In a checkout, this installs it without "
            "gigabytes of CUDA, unless there is a GPU:\n"
            '  pip install uv && uv pip install --torch-backend auto ".[pretrained]"\n'
            'With PyTorch installed already: pip install "wildact[pretrained]"'
        )


def require_poselib() -> None:
    if not find_spec("poselib"):
        raise WildactError(
            "Stereo needs PoseLib, which has no ready-made package for this machine. Build it "
            "(pip install git+https://github.com/PoseLib/PoseLib, with CMake and Eigen), or list "
            "the clips without `right` and `layout`"
        )
