from collections import Counter

import pytest

from paralin.alignment.phone_sets import recognise
from paralin.alignment.vowel_table import DEFAULT, read_vowel_table
from paralin.errors import InputError


def vowels_of(labels, language, given=None):
    """Each label's vowel, or `-`."""
    labels = labels.split()
    spelling, table = recognise(Counter(labels), language, given), read_vowel_table(None, language)
    contexts = zip(labels, ["", *labels], [*labels[1:], ""], strict=False)
    return " ".join(table.vowel(spelling.ipa(*context)) or "-" for context in contexts)


@pytest.mark.parametrize(
    ("language", "labels", "vowels"),
    [
        ("en", "AA1 AE2 AH0 AH1 AH2 AO1 EH0 IH1 IY0 UH1 UW1", "a a ə a a o e i i u u"),
        ("en", "AW1 AY1 EY1 OW0 OY1 ER0 ER1 Y W spn", "- - - - - - - - - -"),
        ("en", "ah0_B ih1_I ow1_E [noise]", "ə i - -"),
        ("en", "ax ah ix axr iy", "ə a - - i"),
        ("en", "AH IY", "- i"),
        (
            "en",
            "aj aw ej ow ɔj ɚ ɝ i iː æ ɐ ɑ ɑː ɒ ɒː ə ɛ ɪ ʉ ʉː ʊ",
            "- - - - - - - i i a a a a o o ə e i u u u",
        ),
        ("ru", "a e i o u æ ɐ ə ɛ ɨ ɪ ɵ ʉ ʊ nː tʲ", "a e i o u a a ə e - i o u u - -"),
        ("de", "a aː aj eː iː oː uː yː øː œ ɐ ɔ ɔʏ ə ɛ ʏ n̩ ɐ̯ ç", "a a - e i o u - - - a o - ə e - - - -"),
        ("pl", "a i u ɔ ɔ̃ ɛ ɛ̃ ɨ", "a i u o - e - -"),
        ("sv", "ʉː ɵ uː æ", "- - u -"),
        ("ko", "ʌ ɯ ɐ", "- - a"),
        ("ja", "ä e̞ o̞ː ɯᵝ i̥ ũ", "a e o u i -"),
        ("cmn", "a˥˩ aj˥ ej˧˥ ow˨˩˦ e˥ i u˩ y˥ ə˧ z̩˥ ʐ̩˥˩ n̩˧˥", "a - - - e i u - ə - - -"),
        ("cmn", "x o˥ t w o˥ xʷ o˨˩˦ f o˥ ŋ w o˥ ŋ aw˥ o˧˥", "- ə - - o - o - ə - - ə - - ə"),
        ("cmn", "x ɤ55 p o55 ʈʂ o55 ŋ a214", "- ə - o - o - a"),
        ("cmn", "m a1 h e1 b o1 n i3 l u4 y e4 l ü4", "- a - ə - o - i - u - e - -"),
        ("cmn", "s i4 sh i2 q u4 y u2 h ao3 h en3 er2 iii4", "- - - - - - - - - - - - - -"),
        ("cmn", "m ā h ē l ǜ", "- a - ə - -"),
        ("de", "? a: E @ 6 aI 2: O U I N", "- a e ə a - - o u i -"),
        ("es", "ˈa β o ˌe:", "a - o e"),
    ],
)
def test_phones_go_into_the_right_vowel(language, labels, vowels):
    assert vowels_of(labels, language) == vowels


def test_labels_in_no_known_phone_set_are_refused_by_name():
    with pytest.raises(InputError, match="hao3, ni3"):
        vowels_of("ni3 hao3", "cmn")
    with pytest.raises(InputError, match="not arpabet"):
        vowels_of("ə ɪ", "en", "arpabet")


def test_plain_letters_are_ipa_only_on_the_users_word():
    with pytest.raises(InputError, match="phone_set"):
        vowels_of("k a s a", "es")
    assert vowels_of("k a s a", "es", "ipa") == "- a - a"


@pytest.mark.parametrize(("encoding", "separator"), [("utf-8", ","), ("utf-8-sig", ";"), ("utf-16", "\t")])
def test_an_edited_table_replaces_the_default(tmp_path, encoding, separator):
    rows = ["IPA,Vowel,Language", "eɪ,E,", "ɨ,i,pl", "ɛ,e,", "ɛː,,", "ɐ,a,", "ɐ,ә,de-DE"]
    path = tmp_path / "mine.csv"
    path.write_text("\r\n".join(rows).replace(",", separator), encoding=encoding)
    german, polish = read_vowel_table(path, "de"), read_vowel_table(path, "pl")
    assert [german.vowel(ipa) for ipa in ("eɪ", "ɨ", "ɛ", "ɛː", "ɐ", "a")] == [
        "e",
        None,
        "e",
        None,
        "ə",
        None,
    ]
    assert [polish.vowel(ipa) for ipa in ("ɨ", "ɐ")] == ["i", "a"]


@pytest.mark.parametrize(
    ("row", "message"), [("y,ü,,", "`vowel` is 'ü'"), ("a,o,,", "another vowel"), ("?,a,,", "CSV UTF-8")]
)
def test_a_faulty_row_is_named(tmp_path, row, message):
    lines = [*DEFAULT.read_text().splitlines(), row]
    (tmp_path / "mine.csv").write_text("\n".join(lines))
    with pytest.raises(InputError, match=f"row {len(lines)}: .*{message}"):
        read_vowel_table(tmp_path / "mine.csv", "en")
