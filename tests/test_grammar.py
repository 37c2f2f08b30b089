import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import InputError
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.pattern import GROUP_SIZES, Kind, Pattern

SPELLINGS = {
    "royal_flush": "Royal|ROYAL FLUSH|Natural Royal|Royal Flush No Deuces|Royal (natural)|Royal Flush w/o Joker"
    "|Royal Straight Flush|RoyalFlush|Royal Flush (no wilds)|Natural Royal Flush|Royal Flush without Deuces",
    "wild_royal_flush": "Wild Royal|Royal with Joker|Royal Flush w/ Deuces|Deuces Royal|Royal Flush (wild)"
    "|Royal with a Joker|Joker Royal Flush|Royal Flush with Wild Cards",
    "five_wilds": "5 Wilds|Five Wild Cards",
    "five_of_a_kind": "5 OF A KIND|Five-of-a-Kind|5oak",
    "five_3s_5s": "Five 3s-5s|5 3's, 4's or 5's|Five Threes thru Fives|5 of a Kind (3-5)",
    "four_of_a_kind": "4 of a Kind|Quads|4-of-a-kind|Any Four of a Kind|All other quads|Four 2s-As|4 Kind",
    "four_aces": "Quad Aces|4 Aces|FOUR A's|Four of a Kind, Aces|4 of a kind - Aces",
    "four_deuces": "4 DEUCES|Four 2s|Four Twos",
    "four_7s": "Four Sevens|4 7s",
    "four_5s_ks": "FOUR 5's THROUGH K's|4 5s–Ks|Four Fives to Kings|4 5-K|Four 5’s thru K’s|Quads 5-K",
    "four_2s_4s": "FOUR 2's, 3's, 4's|Four 2s 3s 4s|Four 2-3-4|4 2s, 3s, or 4s|Four 2/3/4",
    "four_aces_or_8s": "Four Aces or Eights|4 Aces/8s|Four 8s & Aces",
    "four_js_ks": "Four Jacks-Kings|4 J, Q, K|Four Ks-Js",
    "four_aces_with_2_4": "4 Aces w/ 2-4|FOUR A's + ANY 2, 3 OR 4|Four Aces with a 2, 3 or 4|4 Aces w/2,3,4"
    "|Four Aces + 2-4 kicker|FOUR ACES WITH A 2, 3 OR 4|4 Aces w/any 2,3,4",
    "four_2s_4s_with_a_4": "FOUR 2's,3's,4's + ANY A,2,3,4|4 2-4 w/ A-4|Four 2s-4s with Ace thru 4|four 2-4 w/ a,2,3,4"
    "|four 2s-4s with a-4|4 2s,3s,4s with A 2 3 4",
    "four_2s_4s_with_2_4": "Four 2s-4s with a 2, 3 or 4",
    "four_deuces_with_ace": "4 Deuces + Ace|Four Deuces with an Ace|4 deuces w/ a",
    "four_deuces_with_joker": "4 Deuces w/ Joker|Four Deuces plus Joker|Four Deuces with a Joker",
    "three_of_a_kind": "Trips|3 of a Kind",
    "two_pair": "Two Pairs|2 Pair|Two Pair or Better",
    "jacks_or_better": "Pair J-A|Pair of Jacks or Better|Jacks+|J or better|One Pair (Jacks or Higher)|Pair, J-A",
    "tens_or_better": "Tens or Better Pair|10s or Better",
    "pair_of_aces": "Aces or Better|Pair of Aces",
    "nothing": "Nothing|All other|High Card",
}


@pytest.mark.parametrize("hand_id", SPELLINGS)
def test_spellings(hand_id):
    names = [hand_id, *SPELLINGS[hand_id].split("|")]
    assert {name: parse_hand(name).hand_id for name in names} == dict.fromkeys(names, hand_id)


@pytest.mark.parametrize(
    "name",
    ["", "Four", "4K", "Four Aces 8s", "Four As-Ks", "Four Aces with Kicker", "Sequential Royal", "Royal in Spades",
     "Natural Wild Royal", "Three Aces with 2", "Four Jokers", "Natural Straight Flush", "Four Aces or", "Two"],
)  # fmt: skip
def test_unclear_names_are_refused(name):
    with pytest.raises(InputError):
        parse_hand(name)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'Four Aces with 2-4'"):
        parse_hand("Fuor Acse with 2-4")


def ranks(most):
    return st.sets(st.integers(0, most), min_size=1).map(lambda chosen: tuple(sorted(chosen)))


@settings(max_examples=500)
@given(st.sampled_from(list(GROUP_SIZES)), ranks(12), ranks(13), st.booleans())
def test_every_pattern_reads_back_from_its_name_and_id(kind, group, kickers, has_kicker):
    kickers = tuple(k for k in kickers if (k,) != group) if has_kicker and kind == Kind.FOUR_OF_A_KIND else ()
    pattern = Pattern(kind, group, kickers)
    assert parse_hand(pattern.name) == parse_hand(pattern.hand_id) == pattern
