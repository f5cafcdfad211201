from .exporter import export_corpus as export_corpus
from .exporter import restore_translations as restore_translations
