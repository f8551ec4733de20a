from verifier.checks.loading import Loaded


def frequencies(loaded: Loaded) -> dict[str, float]:
    return {}
