"""Whether the optional extra is installed. Asking imports none of it."""

from importlib.util import find_spec

from wildact.core.errors import WildactError


def require() -> None:
    if not all(find_spec(package) for package in ("torch", "transformers")):
        raise WildactError(
            "Pretrained networks need an optional extra. Install it with:\n"
            '  pip install "wildact[pretrained]"\n'
            'or, in a checkout: pip install -e ".[pretrained]"'
        )
