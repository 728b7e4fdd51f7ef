import pytest

from dialogue import tiny


@pytest.fixture(scope="session")
def language_model(tmp_path_factory):
    return tiny.language_model(tmp_path_factory.mktemp("gpt2"))


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return tiny.encoder(tmp_path_factory.mktemp("wav2vec2"))
