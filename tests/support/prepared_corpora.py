"""Model-written sentence pairs, and reading what `prepare` writes."""

import json

VALID_PAIRS = [
    ("He will go to the school tomorrow, I think so.", "သူမနက်ဖြန်ကျောင်းကိုသွားမယ်။"),
    ("The tea is hot.", "လက်ဖက်ရည်က ပူတယ်။"),
    ("I live in Bago.", "ကျွန်တော် ပဲခူးမှာ နေတယ်။"),
]


EXTRA_PAIRS = [("Where is the market?", "ဈေးက ဘယ်မှာလဲ။")]


def write_parallel_files(directory, name, pairs):
    """Write `pairs` to `name`.en and `name`.my in `directory`, and return the two paths."""
    paths = directory / f"{name}.en", directory / f"{name}.my"
    for side, path in enumerate(paths):
        path.write_bytes("".join(pair[side] + "\n" for pair in pairs).encode())
    return paths


def read_file_lines(path):
    """Return the lines of the UTF-8 file `path`, split only at LF."""
    return path.read_bytes().decode().split("\n")[:-1]


def read_directory_contents(directory):
    """Return the bytes of each file in `directory`, by name."""
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def read_dropped_records(directory):
    """Return the records of dropped.jsonl in `directory`."""
    return [json.loads(line) for line in read_file_lines(directory / "dropped.jsonl")]
