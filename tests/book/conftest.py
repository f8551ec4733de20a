import pytest

from verifier.book import memory


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(memory, "cache_folder", lambda: folder)
    return folder
