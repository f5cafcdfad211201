"""Reading annotated corpora, parallel text and prepared corpora, and downloading datasets."""

# The environment variable that names the directory of public corpora.
DATA_VARIABLE = "MTPREP_DATA"
TRUECASER_FILE = "truecase-model.en"
SPLITS = ("train", "dev", "test")
