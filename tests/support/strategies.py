"""Hypothesis strategies for edge cases of Myanmar text."""

from hypothesis import strategies as st

MARKS = "".join(map(chr, range(0x102B, 0x103F)))
EDGE_CASE_CHARACTERS = (
    "ကငမဝ၀ရ၇၄၁ဥ၊။၏ၢႃ" + MARKS + " \n\r\t\u200b\u200c\u200d\u2028\ufeff\u0301\ufe0f"
    "aw1.,:/-%|&<'é日👍🏽🇲"
)

edge_case_text = st.text(EDGE_CASE_CHARACTERS, max_size=40)
any_text = st.one_of(edge_case_text, st.text(st.characters(codec="utf-8"), max_size=40))
