"""The names of a run's steps and files.

A step is named after its directory. These names are keys in run.json, so changing one makes
existing run directories repeat that step.
"""

from dataclasses import dataclass
from pathlib import Path

from mtprep.corpus.prepared import PreparedCorpus
from mtprep.languages import LANGUAGES


@dataclass(frozen=True)
class RunLayout:
    """The paths in the run directory `root`. `name` is always the name of a recipe table."""

    root: Path

    @property
    def checkpoint_directory(self) -> Path:
        """The training state of networks, which is removed when the whole run has finished."""
        return self.root / ".checkpoints"

    @property
    def corpus(self) -> PreparedCorpus:
        """The output of the `prepare` step."""
        return PreparedCorpus(self.root / "prepare")

    def list_text_paths(self, split: str) -> list[Path]:
        """Return the untokenised text of `split` (dev or a test set) in both languages."""
        return [self.corpus.get_text_path(split, language) for language in LANGUAGES]

    def get_monolingual_path(self, name: str, language: str) -> Path:
        """Return the tokenised monolingual text, in `language`, of the language model `name`."""
        return self.root / f"monolingual-{name}" / f"text.{language}"

    def get_lm_directory(self, name: str) -> Path:
        """Return the step that trains the language model `name`."""
        return self.root / f"lm-{name}"

    def get_arpa_path(self, name: str) -> Path:
        """Return the language model `name` in ARPA format."""
        return self.get_lm_directory(name) / "model.arpa"

    def get_lm_path(self, name: str) -> Path:
        """Return the language model `name` in binary format."""
        return self.get_lm_directory(name) / "model.lm"

    def get_alignment_directory(self, method: str, seed: int) -> Path:
        """Return the word alignment step, which systems with equal `method` and `seed` share."""
        return self.root / f"align-{method}.{seed}"

    def get_links_path(self, method: str, seed: int, index: int) -> Path:
        """Return alignment number `index`, from 0, of the step for `method` and `seed`."""
        return self.get_alignment_directory(method, seed) / f"links.{index}"

    def get_untuned_directory(self, name: str) -> Path:
        """Return the step that trains the phrase-based system `name`, with default weights."""
        return self.root / f"train-{name}"

    def get_tuning_directory(self, name: str, seed: int) -> Path:
        """Return the step that tunes the phrase-based system `name` with `seed`."""
        return self.root / f"tune-{name}.{seed}"

    def get_weights_path(self, name: str, seed: int) -> Path:
        """Return the weights and dev BLEU curve from tuning the system `name` with `seed`."""
        return self.get_tuning_directory(name, seed) / "weights.json"

    def get_smt_directory(self, name: str) -> Path:
        """Return the step that writes the tuned phrase-based system `name`."""
        return self.root / f"smt-{name}"

    def get_extra_corpus(self, name: str, ordinal: int) -> PreparedCorpus:
        """Return the prepared `extra` corpus `ordinal`, from 1, of the neural system `name`."""
        return PreparedCorpus(self.root / f"extra-{name}.{ordinal}")

    def get_reverse_directory(self, name: str) -> Path:
        """Return the step that trains the target-to-source system for back-translating `name`."""
        return self.root / f"reverse-{name}"

    def get_back_translation_directory(self, name: str) -> Path:
        """Return the step that back-translates the monolingual text of the system `name`."""
        return self.root / f"back-translate-{name}"

    def get_back_translation_path(self, name: str, language: str) -> Path:
        """Return the `language` side of the back-translated text of the system `name`."""
        return self.get_back_translation_directory(name) / f"text.{language}"

    def get_synthetic_corpus(self, name: str) -> PreparedCorpus:
        """Return the prepared back-translated corpus of the neural system `name`."""
        return PreparedCorpus(self.root / f"synthetic-{name}")

    def get_nmt_directory(self, name: str) -> Path:
        """Return the step that trains the neural system `name`."""
        return self.root / f"nmt-{name}"

    def get_dev_scoring_directory(self, name: str) -> Path:
        """Return the step that scores the neural system `name` on dev. It writes no files."""
        return self.root / f"dev-{name}"

    def get_reranker_directory(self, name: str) -> Path:
        """Return the step that assembles and tunes the reranker `name`."""
        return self.root / f"rerank-{name}"

    def get_translation_directory(self, name: str) -> Path:
        """Return the step that translates the test sets with the system `name`."""
        return self.root / f"translate-{name}"

    def get_translation_path(
        self, name: str, split: str, language: str, seed: int | None = None
    ) -> Path:
        """Return `split` in `language` by the system `name`, or by a further tuning `seed`."""
        stem = split if seed is None else f"{split}.seed{seed}"
        return self.get_translation_directory(name) / f"{stem}.{language}"

    def get_scoring_directory(self, split: str) -> Path:
        """Return the step that scores the translations of `split`. It writes no files."""
        return self.root / split.replace("test", "score", 1)

    def get_encoder_directory(self, name: str) -> Path:
        """Return the step that pre-trains the encoder `name`."""
        return self.root / f"pretrain-{name}"

    def get_tagger_directory(self, name: str) -> Path:
        """Return the step that trains the tagger `name`."""
        return self.root / f"tagger-{name}"

    def get_tagger_path(self, name: str) -> Path:
        """Return the model file of the tagger `name`."""
        return self.get_tagger_directory(name) / "model.tagger"

    def get_evaluation_directory(self, name: str) -> Path:
        """Return the step that evaluates the tagger `name`. It writes no files."""
        return self.root / f"evaluate-{name}"

    def get_curve_directory(self, name: str, halvings: int) -> Path:
        """Return the step that scores the tagger `name` on 1/2**`halvings` of its training data."""
        return self.root / f"curve{halvings}-{name}"
