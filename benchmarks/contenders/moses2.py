"""An exported system in the forms that Moses and Moses2 read fastest."""

import gzip
import re
from pathlib import Path

from harness import run_command


def binarize(directory: Path) -> None:
    """Add moses1.ini and moses2.ini. Moses2 wants the reordering scores in a hashed table."""
    ini = (directory / "moses.ini").read_text().replace("path=", f"path={directory}/")
    for arpa in re.findall(r"path=(\S+\.arpa\S*)", ini):
        run_command("build_binary", arpa, f"{arpa}.binary")
        ini = ini.replace(arpa, f"{arpa}.binary")
    (directory / "moses1.ini").write_text(ini)
    with (
        gzip.open(directory / "phrase-table.gz", "rt") as phrases,
        gzip.open(directory / "reordering-table.gz", "rt") as orders,
        (directory / "joined").open("w") as joined,
    ):
        for phrase, order in zip(phrases, orders, strict=True):
            scores = order.split("|||")[2].strip()
            print(f"{phrase.strip()} ||| 0-0 ||| 1 1 1 ||| ||| {{{{LexRO {scores}}}}}", file=joined)
    options = "--num-scores", 4, "--num-lex-scores", len(scores.split()), "--log-prob"
    run_command(
        "CreateProbingPT",
        *options,
        "--input-pt",
        "joined",
        "--output-dir",
        "probing",
        cwd=directory,
    )
    ini = ini.replace("PhraseDictionaryMemory", "ProbingPT").replace("phrase-table.gz", "probing")
    (directory / "moses2.ini").write_text(
        re.sub(r"path=\S+reordering-table.gz", "property-index=0", ini)
    )
