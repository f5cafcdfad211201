from .files import decode_subwords as decode_subwords
from .files import encode_subwords as encode_subwords
from .model import Subwords as Subwords
from .model import learn_subwords as learn_subwords
from .model import load_subwords as load_subwords
from .model import train_subwords as train_subwords
from .settings import SubwordSettings as SubwordSettings
