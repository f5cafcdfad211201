"""The catalog of downloadable corpora. `--help` imports it, so it has no heavy imports."""

from typing import NamedTuple


class RemoteFile(NamedTuple):
    """A file's `name` in its repository directory or archive, and its SHA-256 `checksum`."""

    name: str
    checksum: str


class Corpus(NamedTuple):
    """A corpus at a fixed `commit` of a GitHub `repository`.

    `files` is keyed by local file name. The files are in the repository's `directory`, or in the
    `archive` in that directory.
    """

    content: str
    attribution: str
    license: str
    repository: str
    commit: str
    directory: str
    files: dict[str, RemoteFile]
    archive: RemoteFile | None = None


CORPORA = {
    "books": Corpus(
        content="English-Myanmar sentences from five books",
        attribution="part of myPar",
        license="GPL-3.0",
        repository="ye-kyaw-thu/myPar",
        commit="0cc676679edb7de56e62ca80565cb9342fc7c07f",
        directory="en-my-asian-pivot/5Books-9179-PBSMT/",
        files={
            "train.en": RemoteFile(
                "train.en", "b3cefb108922045daea207397bf06dd7237439dbfc5b7095b1908e8f019938d3"
            ),
            "train.my": RemoteFile(
                "train.my", "ef04a72492dbfa9d4fcbcd1883c34c81956444f3979dd147a513442d41ad7bba"
            ),
            "dev.en": RemoteFile(
                "dev.en", "99b5c7eb9aaf5ee4530f6a2fe1473d625f81e17b363e6b213ee08b0b613bfc3b"
            ),
            "dev.my": RemoteFile(
                "dev.my", "c20626393320f00ac41f65a72a763fe5ad06624e5b35d521dfb58e38f0a32d57"
            ),
            "test.en": RemoteFile(
                "test.en", "2fa48600b7cd0809e25032e9e951a745678412e4c19a64691eebef7c98f70b17"
            ),
            "test.my": RemoteFile(
                "test.my", "be75a7db70f0bb46cf1716d70cbcf31101c19888650788b3b08210f253763557"
            ),
        },
    ),
    "cicling": Corpus(
        content="Myanmar words with POS tags",
        attribution="labelled by Khin War War Htike et al., in the split of Ding et al. (2019)",
        license="CC BY-NC-SA 4.0, for non-commercial use only",
        repository="chenchen-ding/mycicling",
        commit="06d2705def1027e618135ee5f7ff7c37e9f88cf0",
        directory="",
        archive=RemoteFile(
            "mycicling.zip", "c431ac258e02315081d655634b896c84d2247b5c82295930d467a76e0324792f"
        ),
        files={
            "all.txt": RemoteFile(
                "mycicling/all.txt",
                "0576213dc7326c4db6e52ed17cae5028b90e81873dcc8a94df8b7d5fd51cab10",
            ),
            "train.ibes-pos": RemoteFile(
                "mycicling/train.ibes-pos.10k",
                "b3103aa0012e355e4578790ebc3837abd3686fc511fac041f4c51d90314707ca",
            ),
            "dev.ibes-pos": RemoteFile(
                "mycicling/dev.ibes-pos.10k",
                "80203d8668096c38a6fb969e7396e0222ebba943ec3fb060e240cef6aef69ca2",
            ),
            "test.ibes-pos": RemoteFile(
                "mycicling/test.ibes-pos.10k",
                "d2ce84e8aefd020195c38b89de2b3f6c6a6ac47253c16bfe1d5af25b6679f5f4",
            ),
        },
    ),
    "myner": Corpus(
        content="Myanmar words with POS and entity tags",
        attribution="myNER, with seven entity tags",
        license="CC BY-NC-SA 4.0, for non-commercial use only",
        repository="ye-kyaw-thu/myNER",
        commit="ee3fa63ddf613bc3466d75fa229d9ad679e7a227",
        directory="7-tags/corpus_ver.1.0/",
        files={
            "train.conll": RemoteFile(
                "train_v5.conll", "866d57f3d8ee67bf822ab7358c2a509af731f5aa8478907b5e2d6d7e5574821b"
            ),
            "val.conll": RemoteFile(
                "val_v5.conll", "a5dbbab108a970a24233f43995580465757b0c653c8fdfaea70253b02db41d43"
            ),
            "test.conll": RemoteFile(
                "test_v5.conll", "327070b76d688c02a5062fe4bd9a748befb6d058969e52d7abb33d068bd4820b"
            ),
        },
    ),
}
DEFAULT_MIRROR = "https://raw.githubusercontent.com"
