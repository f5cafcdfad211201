"""Tests of Win font detection. The sentences are model-written."""

import pytest
from support.paths import ROOT

from mtprep.text.forms.win_fonts import is_win_font_line


@pytest.mark.parametrize(
    "line",
    [
        "aus;Zl;wifygw,f",  # ကျေးဇူးတင်ပါတယ်
        "jrefrmEdkifiH",  # မြန်မာနိုင်ငံ
        "aeaumif;vm;/",  # နေကောင်းလား။
        "r*Fvmyg",  # မင်္ဂလာပါ
        "ol ausmif; oGm;w,f/",  # သူ ကျောင်း သွားတယ်။
        "&efukefNrdKUwGif rdk;&Gmonf/",  # ရန်ကုန်မြို့တွင် မိုးရွာသည်။
        "uRefawmf xrif;pm;NyD;NyD",  # ကျွန်တော် ထမင်းစားပြီးပြီ
        "သူက aus;Zl;wifygw,f လို့ ပြောတယ်။",
        "Facebook rSm awGUr,f aemf? raeYu rtm;bl;/",
    ],
)
def test_win_font_lines_are_detected(line):
    assert is_win_font_line(line)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "သူ Facebook နဲ့ YouTube သုံးတယ်။",
        "If the chief is brief, we are off; if not, well;",
        "https://example.org/aus;Zl;wifygw,f",
        "for(int i=0;i<n;i++){sum+=buf[i];}",
        "if (self.buf) return ref;",
        "My boyfriend prefers CDMA / EvDo.",
        "elif info > 0: typedef int FAR intf;",
        "use Config;",
        "const prefixStr = newDef;",
        "wifi pdf utf-8 iPhone macOS",
        "%1$s &amp; &nbsp; <b>{userName}</b>",
        "a" * 100_000 + "=",
    ],
    ids=lambda line: ascii(line[:20]),
)
def test_other_lines_are_not_detected(line):
    assert not is_win_font_line(line)


def find_detected_lines(paths):
    lines = [line for path in paths for line in path.read_text("utf-8").splitlines()]
    assert len(lines) > 10_000
    return list(filter(is_win_font_line, lines))


def test_source_code_is_not_detected():
    paths = [path for path in ROOT.glob("mtprep/**/*.py") if path.stem != "win_fonts"]
    assert find_detected_lines(paths) == []


def test_public_corpora_are_not_detected(data):
    assert find_detected_lines([*data.glob("*/*.en"), *data.glob("*/*.my")]) == []
