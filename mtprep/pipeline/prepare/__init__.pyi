from .corpora import Corpus as Corpus
from .preparation import prepare as prepare
from .settings import PrepareSettings as PrepareSettings
from .summary import PrepareSummary as PrepareSummary
