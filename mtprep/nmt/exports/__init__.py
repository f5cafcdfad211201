"""Corpus formats of other neural toolkits. `--help` imports this, so it must import quickly."""

TOOLKITS = {
    "marian": "Marian",
    "sockeye": "Sockeye",
    "opennmt": "OpenNMT-py",
    "huggingface": "Hugging Face datasets",
}
