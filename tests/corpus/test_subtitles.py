import pytest
from support.subtitles import format_subtitles, simulate_tracks
from support.tables import parse_pairs

from mtprep import MtprepError

SUBRIP = r"""1
00:00:01,000 --> 00:00:03,000 X1:10 X2:20
{\an8}<i>The tea
is <font color="red">hot</font>.</i>

2
00:00:03,100 --> 00:00:04,000
I live
3
0:00:04,0 --> 00:00:06.000
in room

12

4
00:00:07,000 --> 00:00:08,000
[door slams]

5
00:00:08,500 --> 00:00:09,000

6
00:00:10,000 --> 00:00:12,000
Open 9:00 -> 9:30, {name}
1990
"""
WEBVTT = """WEBVTT - Burmese
Kind: captions

STYLE
::cue { color: red }

intro
00:01.200 --> 00:03.100 align:start
<v Mya><c.yellow>လက်ဖက်ရည်</c><00:00:02.000>ပူတယ်။<00:00:02.500></v>

NOTE a comment
on two lines

00:03.300 --> 00:06.100
အခန်း ၁၂ မှာ နေတယ်။

00:14.000 --> 00:15.000

NOTE after an empty cue

last cue
00:20.000 --> 00:22.000
ဘာသာပြန်သူ

00:10.100 --> 00:12.200
ဖွင့်တယ်။
"""


def parse_tracks(directory, *tracks):
    return parse_pairs(directory, *map(format_subtitles, tracks, (False, True)))


def test_cues_are_paired_by_time_without_tags_or_metadata(tmp_path, caplog):
    assert parse_pairs(tmp_path, SUBRIP.replace("\n", "\r\n").encode("utf-16"), WEBVTT) == [
        ("The tea is hot.", "လက်ဖက်ရည်ပူတယ်။"),
        ("I live in room 12", "အခန်း ၁၂ မှာ နေတယ်။"),
        ("[door slams]", ""),
        ("Open 9:00 -> 9:30, {name} 1990", "ဖွင့်တယ်။"),
        ("", "ဘာသာပြန်သူ"),
    ]
    assert "first: 1 of 5 cues have no counterpart" in caplog.text


@pytest.mark.parametrize(
    "map_time",
    [
        lambda time: time,
        lambda time: time - 47_300,
        lambda time: time * 25 / 23.976 + 900,
        lambda time: time + time // 600_000 * 20_000,
    ],
    ids=["same clock", "offset", "frame rate", "cuts"],
)
def test_simulated_tracks_are_paired_and_no_cue_is_lost(tmp_path, map_time):
    tracks = simulate_tracks(7, 450, jitter=120, split=0.3, omit=0.04, map_time=map_time)
    pairs = [[side.split() for side in pair] for pair in parse_tracks(tmp_path, *tracks)]
    for side, track in enumerate(tracks):
        assert sorted(i for pair in pairs for i in pair[side]) == sorted(cue[2] for cue in track)
    shared_ids = {cue[2] for cue in tracks[0]} & {cue[2] for cue in tracks[1]}
    correct_count = sum(set(source) == set(target) for source, target in pairs)
    assert correct_count >= 0.98 * max(len(shared_ids), sum(map(all, pairs)))


def test_untranslated_half_is_not_paired(tmp_path):
    source, target = simulate_tracks(3, 200, jitter=100)
    assert parse_tracks(tmp_path, source, target[:100]) == [
        (str(index), str(index) if index < 100 else "") for index in range(200)
    ]


def test_tracks_of_different_videos_are_rejected(tmp_path):
    with pytest.raises(MtprepError, match="too few cues at matching times"):
        parse_tracks(tmp_path, simulate_tracks(1, 200)[0], simulate_tracks(2, 200)[0])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([SUBRIP], "first: is a subtitle file. Give two"),
        (["Tea\n", WEBVTT], "first: is not an SRT or VTT file"),
        ([SUBRIP, "WEBVTT\n"], "second: has no subtitle cue"),
        ([SUBRIP.replace("07,000", "O7,000"), WEBVTT], "first, line 16: has the cue timing"),
    ],
    ids=range(4),
)
def test_invalid_subtitles_error_names_the_cause(tmp_path, texts, message):
    with pytest.raises(MtprepError, match=message):
        parse_pairs(tmp_path, *texts)
