"""Build the transliteration model: MTPREP_DATA=... python models/build_transliteration.py

`transliteration.md` describes the model and credits its data.
"""

import os
import re
from collections import Counter
from pathlib import Path

from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.translation.transliteration.model import MODEL_NAME
from mtprep.translation.transliteration.training import Entry, TrainingData, train_model

LEXICONS = ["lexicon/transliterations.tsv", "lexicon/burmese-names.tsv", "lexicon/cldr.tsv"]
BURMESE_CORPORA = ["xnli/train", "medical/train"]
ENGLISH_CORPORA = [*BURMESE_CORPORA, "android/train", "bible/train"]
# The first entry of each section of cldr.tsv after the languages. Some cities are paired with
# another name for their time zone, so they are filtered like the noisy list.
REGIONS, SUBDIVISIONS, CITIES, DATES = "Africa", "Buenos Aires", "Dubai", "Jan"
GENERIC_NOUN = re.compile(" ?(?:မြို့|ပြည်နယ်|တိုင်း|နယ်|ခရိုင်|နိုင်ငံ|ကျွန်း|ပြည်ထောင်စုနယ်မြေ)$")
# Model-written: conventional spellings that CLDR lacks, and that the rules cannot derive.
MYANMAR_PLACES = (
    "Myanmar=မြန်မာ Naypyidaw=နေပြည်တော် Nay_Pyi_Taw=နေပြည်တော် Naypyitaw=နေပြည်တော် "
    "Ayeyarwady=ဧရာဝတီ Irrawaddy=ဧရာဝတီ Bagan=ပုဂံ Mawlamyine=မော်လမြိုင် "
    "Pathein=ပုသိမ် Taunggyi=တောင်ကြီး Sittwe=စစ်တွေ Myitkyina=မြစ်ကြီးနား Dawei=ထားဝယ် "
    "Monywa=မုံရွာ Meiktila=မိတ္ထီလာ Lashio=လားရှိုး Hpa-An=ဘားအံ Loikaw=လွိုင်ကော် Hakha=ဟားခါး "
    "Myeik=မြိတ် Taungoo=တောင်ငူ Pakokku=ပခုက္ကူ Inle=အင်းလေး Shwedagon=ရွှေတိဂုံ "
    "Chindwin=ချင်းတွင်း Thanlwin=သံလွင် Myawaddy=မြဝတီ Bhamo=ဗန်းမော် Kalaw=ကလော "
    "Pyay=ပြည် Chin=ချင်း"
)


def read_entries(path: Path) -> list[Entry]:
    lines = path.read_text("utf-8").splitlines()
    return [Entry(*line.split("\t")) for line in lines]


def canonicalize_entries(entries: list[Entry]) -> list[Entry]:
    return [Entry(english, canonicalize_text(myanmar)) for english, myanmar in entries]


def find_common_words(paths: list[Path]) -> set[str]:
    """Return the words that are more often in lower case than capitalised, inside a sentence."""
    text = "\n".join(path.read_text("utf-8") for path in paths)
    counts = Counter(re.findall(r"(?<=[a-z,] )[A-Za-z][a-z]+\b", text))
    return {
        word
        for word, count in counts.items()
        if word.islower() and 3 * count >= counts[word.capitalize()]
    }


def read_training_data(directory: Path) -> TrainingData:
    foreign, burmese, cldr = (read_entries(directory / name) for name in LEXICONS)
    foreign = [Entry(english, myanmar.replace(" ", "")) for english, myanmar in foreign]
    burmese = [
        Entry(english, spelling.strip())
        for english, myanmar in burmese
        for spelling in myanmar.split("၊")
        if spelling.strip()
    ]
    cldr, start, starts = canonicalize_entries(cldr), 0, []
    for marker in (REGIONS, SUBDIVISIONS, CITIES, DATES):
        starts.append(start := [entry.english for entry in cldr].index(marker, start))
    regions, subdivisions, cities, dates = starts
    places = [Entry(*pair.replace("_", " ").split("=")) for pair in MYANMAR_PLACES.split()]
    places += cldr[regions:subdivisions]
    places += [Entry(name, GENERIC_NOUN.sub("", text)) for name, text in cldr[subdivisions:cities]]
    common_words = find_common_words([directory / f"{name}.en" for name in ENGLISH_CORPORA])
    texts = [(directory / f"{name}.my").read_text("utf-8") for name in BURMESE_CORPORA]
    proper_words = {
        word.lower() for entry in places + foreign for word in entry.words if word.istitle()
    }
    listed_words = {
        word for entry in foreign + cldr if entry.english.islower() for word in entry.words
    }
    return TrainingData(
        places=[
            place for place in places if not re.search(r"Unknown|^Americas|[(,]", place.english)
        ],
        foreign_names=canonicalize_entries(foreign) + cldr[:regions] + cldr[cities:dates],
        burmese_names=canonicalize_entries(burmese),
        burmese_text=[line for text in texts for line in text.split("\n")],
        common_words=common_words | set(filter(str.isalpha, listed_words - proper_words)),
    )


if __name__ == "__main__":
    model = train_model(read_training_data(Path(os.environ["MTPREP_DATA"])))
    model.info.update(licence="CC BY-NC-SA 4.0", data=LEXICONS + ENGLISH_CORPORA)
    model.save(Path(__file__).with_name(MODEL_NAME))
