"""The keys of the study cache that ndse 0.1.0 wrote."""

from typing import Any

from ndse.learners.fingerprints import library_version
from ndse.store.digests import digest


def first_fingerprint(estimator: Any) -> str:
    """The key under which ndse 0.1.0 cached a library's estimator with plain parameters. Others match no key."""
    seen: set[type] = set()

    def described(value: Any) -> Any:
        if isinstance(value, dict):
            return sorted(([repr(key), described(item)] for key, item in value.items()), key=repr)
        if isinstance(value, list | tuple):
            return [described(item) for item in value]
        if not hasattr(value, "get_params") or isinstance(value, type):
            return repr(value)
        kind = type(value)
        name = [kind.__module__, kind.__qualname__, *([] if kind in seen else [library_version(kind.__module__)])]
        seen.add(kind)
        learnt = {key: item for key, item in vars(value).items() if key.endswith("_")}
        return [name, described([value.get_params(deep=False), learnt])]

    return digest(described(estimator))[:32]
