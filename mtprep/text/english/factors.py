"""English tokens with factors, as `word|POS|lemma`."""

from mtprep.factors import SEPARATOR, escape, unescape
from mtprep.text.english.spacy_pipeline import Annotation, annotate_sentences
from mtprep.text.english.tokenizer import tokenize


def _format_token(word: str, cased_token: str, annotation: Annotation, lower: bool) -> str:
    tag, lemma = annotation
    # An uninflected word is its own lemma, so both have the same case, even in a URL.
    escaped_lemma = word if lemma == cased_token else escape(lemma.lower() if lower else lemma)
    return SEPARATOR.join((word, escape(tag), escaped_lemma))


def add_factors(words: str, cased_words: str, *, lower: bool) -> str:
    """Return the lines of escaped tokens `words`, with each token as `word|POS|lemma`.

    cased_words: the same tokens in their original case, which the tagger depends on.
    lower: whether `words` is lowercased. The lemmas then are too.
    """
    sentences = [unescape(line).split() for line in cased_words.split("\n")]
    lines = zip(words.split("\n"), sentences, annotate_sentences(sentences), strict=True)
    return "\n".join(
        " ".join(
            _format_token(*token, lower)
            for token in zip(line.split(), cased_tokens, annotations, strict=True)
        )
        for line, cased_tokens, annotations in lines
    )


def tag(text: str, *, lower: bool = True) -> str:
    """Return `tokenize(text, lower=lower)` with each token as `word|POS|lemma`.

    It requires the `english` extra, and spaCy's model en_core_web_sm.
    """
    return add_factors(tokenize(text, lower=lower), tokenize(text, lower=False), lower=lower)
