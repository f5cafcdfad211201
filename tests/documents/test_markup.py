import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtprep.documents.markup import remove_html_tags


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("<li>Bring an <em>umbrella</em>.</li>", "Bring an umbrella."),
        ("<LI><B>ထီး</B>ယူခဲ့ပါ။", "ထီးယူခဲ့ပါ။"),
        ("Boil it<br/>then wait<BR>.", "Boil it then wait."),
        ("<td>one</td><td>two</td>", "one two"),
        ("H<sub>2</sub>O is un<b>safe</b>", "H2O is unsafe"),
        ('See <a href="/a?b=1&c>2" title=x>this</a> <img src=a.png> now', "See this now"),
        ('<a href=\\"x\\">Help', "Help"),
        ('Hi <xliff:g id="name">%s</xliff:g><o:p></o:p>', "Hi %s"),
        ("<style>p {}</style>Tea<!-- <b>x</b> --> <script>a<b</script>time", "Tea time"),
        ("<i>He said", "He said"),
        ("that it was late.</i>", "that it was late."),
        ("<p>Dear <name>, is a < b?</p>", "Dear <name>, is a < b?"),
        ("<p></p>", ""),
    ],
)
def test_tags_are_removed(line, expected):
    assert remove_html_tags(line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "a < b and c > d",
        "if a<b and c>d,  stop ",
        "x<y, I <3 you >_<",
        "Dear <name>, send <title> to <address> at <time>.",
        "copy <input> <output>, then press <Enter>",
        "Write to <mya@example.org> or <https://example.org/a>",
        "List<String> and <first name> and <a number>",
        "က <s> ခ <unk> <အမည်>",
        "&lt;b&gt; means bold",
    ],
)
def test_text_with_angle_brackets_is_unchanged(line):
    assert remove_html_tags(line) == line


@given(
    st.lists(
        st.tuples(st.sampled_from(["tea", "ရေ", "<name>", "<", "3>2"]), st.sampled_from("biua"))
    )
)
def test_inline_tags_around_words_leave_the_words(items):
    line = " ".join(f"<{tag}>{word}</{tag}>" for word, tag in items)
    assert remove_html_tags(line) == " ".join(word for word, _ in items)
