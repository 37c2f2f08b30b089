import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import InputError
from pipeline.cards.deck import Deck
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
    "tens_or_better": "Tens or Better Pair|10+|10s or Better",
    "pair_of_aces": "Aces or Better|Pair of Aces",
    "nothing": "Nothing|All other|High Card",
}
# As forums, column headings and other programs' files have them.
TERSE_SPELLINGS = {
    "royal_flush": "RF|NRF|Nat. Royal|royalFlush|ROYAL_FLUSH|naturalroyalflush|Royal Flush*|Natural Royal (no deuces)",
    "wild_royal_flush": "WRF|WildRoyal|Royal Flush, wild|Royal w/2's|Wild Royal with Deuces|Royal With A Joker",
    "straight_flush": "SF|Str. Flush|StraightFlush|Str8 Flush|straight-flush",
    "five_of_a_kind": "5K|FiveOfAKind|5-kind|Quints",
    "five_6s_ks": "5 6s-Ks|Five 6's thru K's|five_sixes_to_kings|5(6-K)",
    "four_of_a_kind": "4K|4oaK|FourOfAKind|fourofakind|FOUR_KIND|Four others|4 of a kind (all others)"
    "|Other 4 of a Kind",
    "four_aces": "4A|AAAA|FourAces|4 Aces (no kicker)|Four Aces w/o kicker|Aces Quads|4K Aces",
    "four_deuces": "4D|Four wilds|4 Wild Cards|Four Ducks|Four natural deuces|4 deuces wild",
    "four_7s": "foursevens",
    "four_kings": "4Ks|Four Kings",
    "four_5s_ks": "4(5-K)|four_5s_thru_k|Four5ThruKing|5-K Quads|5555-KKKK|Four of a Kind Fives - Kings",
    "four_2s_4s": "4(2-4)|Four 234|4 234s|four_2_4|Four 2, 3 & 4|Four 2s, 3s and 4s|four_twos_threes_fours|2-4 Quads",
    "four_aces_or_8s": "Four Aces and Eights",
    "four_js_ks": "Four Faces|Four Face Cards|four_jqk|4 JQK|4 J, Q & K",
    "four_js_as": "Four Aces & Faces|4 JQKA",
    "four_aces_with_2_4": "4A+k|4AwK|Four Aces & 2,3,4|Four Aces and 2-4|Four Aces w/kicker|Four Aces with a kicker"
    "|FOUR_ACES_WITH_234|four_aces_with_234_kicker|Four Aces (2-4 kicker)|4 Aces 2,3,4|four_aces_2_4|AAAA+2-4"
    "|Four Aces With A 2, 3 Or 4|four_aces_with_any_two_three_four|Four Aces with kicker 2-4|Four Aces & kicker",
    "four_2s_4s_with_a_4": "4(2-4)+k|Four 2,3,4 & A,2,3,4|FOUR 2,3,4s & A,2,3,4|FOUR 2S-4S W/KICKER|Four234sWithA234"
    "|Four 2s-4s (A-4)|FOUR_2_4_WITH_A_4|four_2_4_a_4|Four 2-4 A-4|Four 2s, 3s & 4s with A, 2, 3 & 4",
    "four_2s_4s_with_ace": "Four 2s-4s with A|Four 2s-4s with A kicker|Four 2s,3s,4s & Ace",
    "four_aces_with_j_k": "four_aces_with_face|4 Aces + JQK",
    "four_aces_with_king": "Four Aces with a King",
    "four_deuces_with_ace": "FOUR DEUCES + ONE ACE|Four Deuces & Ace|4 wilds w/ ace|4D+A|Four Deuces w/kicker",
    "four_deuces_with_joker": "Four Deuces and Joker|FOUR DEUCES WITH A JOKER",
    "full_house": "FH|FullHouse|Boat",
    "flush": "FL",
    "straight": "ST|Str",
    "three_of_a_kind": "3K|3oak|ThreeOfAKind|THREE_KIND|Three of a Kind or Better",
    "two_pair": "2P|2 Pr|TwoPairs",
    "jacks_or_better": "JoB|J or over|JacksOrBetter|JJ+|Jacks & up|1 Pair Jacks or Better|Pair (J+)|Pair JQKA",
    "kings_or_better": "KoB|K's or better|Pair of Kings or Aces",
    "nothing": "Non-winner|No win|Losing hand|All other hands|HighCard",
}


CONDITIONS = {
    "sequential_royal": "Sequential Royal Flush|Seq. Royal|Royal Flush (in order)|Royal in sequence",
    "reversible_royal": "Reversible Royal Flush|Reversible Sequential Royal",
    "four_aces_in_order": "ACE$|Ace$|Four Aces (in order)",
    "dealt_royal_flush": "Dealt Royal|Royal Flush (dealt)|Royal on the deal",
    "dealt_wild_royal_flush": "Dealt Wild Royal",
    "dealt_four_aces_with_2_4": "Dealt 4A+k",
    "royal_flush_in_spades": "Spade Royal|Royal Flush ♠|Royal Flush of Spades|Natural Royal in Spades",
    "flush_in_diamonds_or_hearts": "Red Flush|Flush (hearts or diamonds)",
    "four_to_a_royal": "4 to a Royal Flush|4-card royal|Four cards to the royal",
    "aces_full": "Full House, Aces|Aces Full House|Full House (Aces Full)",
    "aces_full_of_kings": "Aces over Kings",
    "natural_four_of_a_kind": "Natural Quads|4 of a Kind (natural)|Four of a Kind, no deuces|4K without wilds",
    "wild_four_of_a_kind": "Wild Quads|Four of a Kind with Wild Cards|4 of a Kind (wild)",
    "natural_straight_flush": "Straight Flush no wilds",
    "four_aces_with_black_jack": "4 Aces w/ Blackjack|Four Aces with a Black Jack|Four Aces + black J",
    "four_jacks_with_black_jack": "Four Js with Black Jack",
    "four_aces_with_queen_in_spades": "Four Aces with Q♠|Four Aces with the Queen of Spades",
    "straight_flush_2_6": "Low Royal|Lo Royal Flush (2-6)|Straight Flush 2-3-4-5-6|23456 straight flush|SF 2 to 6"
    "|6-high straight flush|Straight Flush, six high|Low Royal 2,3,4,5,6",
    "straight_flush_a_5": "Straight Flush A-5|5 high straight flush|A2345 Straight Flush",
    "straight_flush_4_k_in_hearts": "Straight Flush 4-K ♥",
    "five_of_one_colour": "Five Cards of One Color|5 of a colour|Same Colour|Five cards of the same colour",
    "five_red_cards": "All Red|5 reds|Five Red",
    "natural_five_black_cards": "Five Black Cards, no wilds",
    "four_2s_4s_with_red_kicker": "Four 2-4 with a red kicker|Four 2s-4s with a Red Card",
}
# In French, Spanish, Portuguese, German and Italian.
FOREIGN = {
    "royal_flush": "Quinte flush royale|Escalera Real de Color|Sequência Real|Königsflush|Scala reale|Hi Royal",
    "wild_royal_flush": "Quinte royale avec joker|Escalera real con comodines|Royal Flush com curinga"
    "|Royal Flush mit Joker|Scala reale con jolly",
    "five_of_a_kind": "Cinq cartes identiques|Repóker|Quina|Fünfling|Pokerissimo",
    "straight_flush": "Quinte flush|Escalera de color|Sequência de cor|Farbstraße|Scala colore",
    "four_of_a_kind": "Carré|PÓKER|Quadra|Vierling|Poker",
    "four_aces": "Carré d'as|Póker de ases|Quadra de Ases|Vier Asse|Poker d’assi",
    "four_2s_4s": "Carré de 2 à 4|Póker de 2, 3 o 4|Quadra de 2-4|Vierling 2 bis 4|Poker di 2, 3 o 4",
    "four_2s_4s_with_a_4": "Carré de 2-4 avec A, 2, 3 ou 4|Póker 2-4 con A-4|Vierling 2-4 mit Ass bis 4",
    "four_deuces": "Quatre deux|Cuatro doses|Quatro dois|Vier Zweien|Quattro due",
    "full_house": "Full|Main pleine|Fullen|Volles Haus",
    "flush": "Couleur|Color|Cor|Farbe|Colore",
    "straight": "Suite|Quinte|Escalera|Sequência|Straße|STRASSE|Scala",
    "three_of_a_kind": "Brelan|Trío|Trinca|Drilling|Tris",
    "two_pair": "Double paire|Deux paires|Dobles parejas|Dois Pares|Zwei Paare|2 Paare|Doppia coppia",
    "jacks_or_better": "Paire de valets ou mieux|Jotas o mejor|Par de Valetes ou melhor|Buben oder höher"
    "|Coppia di Jack o superiore|Pareja de J o más|Valets ou +",
}
EVERY_SPELLING = [*SPELLINGS.items(), *TERSE_SPELLINGS.items(), *CONDITIONS.items(), *FOREIGN.items()]


@pytest.mark.parametrize(("hand_id", "spellings"), EVERY_SPELLING, ids=lambda v: v[:24])
def test_spellings(hand_id, spellings):
    names = [hand_id, *spellings.split("|")]
    assert {name: parse_hand(name).hand_id for name in names} == dict.fromkeys(names, hand_id)


@pytest.mark.parametrize(
    "name",
    ["", "Four", "Four K", "Four Aces 8s", "Four As-Ks", "Four 5s-Ks with Kicker",
     "Natural Wild Royal", "Three Aces with 2", "Four Jokers", "Four Aces or", "Two",
     "Sequential Flush", "Straight in Spades", "Four Aces of Spades",
     "Four Aces & 2s-4s", "Four A & 8", "Four 2,3,4 A,2,3,4", "Four Queens + K", "High Pair", "Stand",
     "425", "4/3", "4 3 2 1", "4444", "Four Aces 80", "Hand", "Five Hearts", "Straight Flush 2-5", "Straight Flush 9",
     "Straight Flush 2 4 6 8 10", "4-high straight flush", "Low Pair"],
)  # fmt: skip
def test_unclear_names_are_refused(name):
    with pytest.raises(InputError):
        parse_hand(name)


def test_some_names_depend_on_the_deck():
    sevens, deuces_and_joker = Deck.from_names("7"), Deck.from_names("2", 1)
    assert parse_hand("Four wilds", sevens) == parse_hand("Natural four sevens", sevens) == parse_hand("Four 7s")
    assert parse_hand("Natural four sevens", deuces_and_joker).hand_id == "natural_four_7s"
    assert parse_hand("Four of a Kind with Deuces", Deck.from_names("2")).hand_id == "wild_four_of_a_kind"
    for deck in (deuces_and_joker, Deck()):
        with pytest.raises(InputError, match="Name the rank"):
            parse_hand("Four wilds", deck)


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
