from .factors import tag as tag
from .tokenizer import detokenize as detokenize
from .tokenizer import tokenize as tokenize
