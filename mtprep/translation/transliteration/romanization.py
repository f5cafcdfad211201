"""The conventional romanisation of Burmese, by rule, and the spelling of titles and initials."""

from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

from mtprep.translation.transliteration.units import is_onset, split_units


def _parse_pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


BURMESE_TITLES = _parse_pairs("u=ဦး daw=ဒေါ် saya=ဆရာ sayama=ဆရာမ sayadaw=ဆရာတော် ashin=အရှင်")
FOREIGN_TITLES = _parse_pairs("dr=ဒေါက်တာ mr=မစ္စတာ mrs=မစ္စစ် ms=မစ္စ prof=ပါမောက္ခ st=စိန့်")
NAME_SUFFIXES = _parse_pairs("jr=ဂျူနီယာ sr=စီနီယာ")
# The generic nouns that follow a place name. English omits the one for a town.
PLACE_SUFFIXES = _parse_pairs(
    "မြို့နယ်=Township မြို့= ပြည်နယ်=State တိုင်းဒေသကြီး=Region တိုင်း=Region ခရိုင်=District "
    "နိုင်ငံ= ကျွန်း=Island မြစ်=River"
)
_LETTER_NAMES = "အေ ဘီ စီ ဒီ အီး အက်ဖ် ဂျီ အိတ်ချ် အိုင် ဂျေ ကေ အယ်လ် အမ် အန် အို ပီ ကျူ အာ အက်စ် တီ ယူ ဗွီ ဒဗလျူ အိတ်စ် ဝိုင် ဇက်"
INITIALS = dict(zip(ascii_lowercase, _LETTER_NAMES.split(), strict=True))

_CONSONANTS = _parse_pairs(
    "က=k ခ=kh ဂ=g ဃ=g င=ng စ=s ဆ=s ဇ=z ဈ=z ဉ=ny ည=ny ဋ=t ဌ=ht ဍ=d ဎ=d ဏ=n တ=t ထ=ht ဒ=d ဓ=d န=n "
    "ပ=p ဖ=ph ဗ=b ဘ=b မ=m ယ=y ရ=y လ=l ဝ=w သ=th ဟ=h ဠ=l အ="
)
_CLUSTERS = _parse_pairs("ချ=ch ခြ=ch ငြ=ny ငြှ=ny ရှ=sh ယှ=sh လျှ=sh သျှ=sh တြ=tr ဒြ=dr")
# A final consonant is pronounced as a nasal (N) or a glottal stop (T), or is silent.
_FINAL_CLASSES = str.maketrans(
    dict.fromkeys("ဏနမံ", "N")
    | dict.fromkeys("ဋဌဍတထဒဓပဖဗဘသ", "T")
    | dict(zip("ခဂဃဆဇဈဉ", "ကကကစစစင", strict=True))
    | dict.fromkeys("့း်ျှရလဝဟဠအ")
)
_RHYMES = _parse_pairs(
    "=a ာ=a ိ=i ီ=i ု=u ူ=u ေ=e ဲ=e ော=aw ို=o ယ=e ည=i က=et င=in စ=it T=at N=an ိN=ein ိT=eik "
    "ိက=eik ိစ=eik ိင=ein ုN=on ုT=ok ုက=ok ုစ=ok ုင=on ောက=auk ောင=aung ိုက=aik ိုင=aing ိုယ=o "
    "ွN=un ွT=ut ာN=an ာT=at ေT=it"
)
_RHYMES_AFTER_W = _parse_pairs("an=un at=ut")


def _romanize_onset(onset: str) -> str:
    if onset in _CLUSTERS:
        return _CLUSTERS[onset]
    return "h" * ("ှ" in onset) + _CONSONANTS[onset[0]] + "y" * ("ျ" in onset or "ြ" in onset)


def _romanize_rhyme(rhyme: str) -> str:
    key = rhyme.translate(_FINAL_CLASSES)
    glide = "w" if key.startswith("ွ") and key not in _RHYMES else ""
    key = key.removeprefix("ွ") if glide else key
    while key not in _RHYMES:  # The empty key ends the loop.
        key = key[:-1]
    return glide + _RHYMES[key]


def romanize_units(units: Sequence[str]) -> str:
    """Return the lower-case romanisation of the onsets and rhymes `units`."""
    letters, follows_onset = "", False
    for unit in units:
        if is_onset(unit):
            letters += "a" * follows_onset + _romanize_onset(unit)
        elif letters and not follows_onset and unit[0] in _CONSONANTS:
            letters += _CONSONANTS[unit[0]]
        else:
            rhyme = _romanize_rhyme(unit)
            letters += _RHYMES_AFTER_W.get(rhyme, rhyme) if letters.endswith("w") else rhyme
        follows_onset = is_onset(unit)
    return letters + "a" * follows_onset


@lru_cache(maxsize=1 << 14)
def romanize_syllable(syllable: str) -> str:
    """Return the lower-case romanisation of `syllable`. It is "a" for an unknown letter."""
    return romanize_units(split_units(syllable)) or "a"
