"""Libraries that not every installation has. Asking for one imports none of it."""

from importlib.util import find_spec

from wildact.core.errors import WildactError


def require_networks() -> None:
    if not all(find_spec(package) for package in ("torch", "transformers")):
        raise WildactError(
            "Pretrained networks need an optional extra. Install it with:\n"
            '  pip install "wildact[pretrained]"\n'
            'or, in a checkout: pip install -e ".[pretrained]"'
        )


def require_poselib() -> None:
    if not find_spec("poselib"):
        raise WildactError(
            "Stereo needs PoseLib, which has no ready-made package for this machine. Build it "
            "(pip install git+https://github.com/PoseLib/PoseLib, with CMake and Eigen), or list "
            "the clips without `right` and `layout`"
        )
