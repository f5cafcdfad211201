"""The requirement of the tests that tag English."""

import os

import pytest

from mtprep import MtprepError
from mtprep.text.english.spacy_pipeline import require_spacy


def require_english_model():
    """Skip the test if spaCy or its English model is missing, or fail it in CI."""
    try:
        require_spacy("this test")
    except MtprepError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
