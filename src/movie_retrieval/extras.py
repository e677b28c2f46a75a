"""Optional dependencies."""

from importlib.util import find_spec

from movie_retrieval.errors import InputError


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f"This needs {module}, which comes with the `{extra}` extra. "
            f'From a checkout, install it with: pip install ".[{extra}]"'
        )
