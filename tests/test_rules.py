"""Games of rules: against brute force on a small deck, against play with real dice, and against published figures."""

import json
import math
import os
import random
from fractions import Fraction
from pathlib import Path

import pytest

import pipeline as vp
from pipeline import notices
from pipeline.games.registry import place_bet
from pipeline.games.rules import solver
from pipeline.games.rules.model import Model
from pipeline.questions.choosing import choose_bet
from pipeline.read.catalogue import catalogue_ids
from tests.naive import rules as naive
from tests.naive.features import DECK, PAYS, keep, ranks
from tests.support import JACKS, ROOT, ULTIMATE_X, call, call_json, vpoker, write_paytable

pytestmark = pytest.mark.slow

HOT_ROLL, FORTUNE_X = "hot-roll/jacks-or-better/9-6", "fortune-x/double-double-bonus/9-6"
FREE_DEALS = """bet = 6
[counters]
free = { from = 0, to = 20 }
[[rules]]
name = "Free"
if = { free = { from = 1, to = 20 } }
bet = 0
multiply = 2
step = { free = -1 }
[[rules]]
final = "Flush"
step = { free = 5 }
"""
EIGHT_FIVE = {"Full House": 8, "Flush": 5}


def small(document):
    Path("small.json").write_text(json.dumps({"without": ["4", "6-K"], "pays": PAYS, **document}))
    return vp.load_paytable("small.json")


def jacks(head, changes=None):
    return write_paytable("game.toml", head, changes)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 7, 11, 12, 16])
def test_random_rules_match_brute_force_and_real_dice(seed):
    document = naive.random_game(random.Random(seed))
    paytable, solved = small(document), naive.Solved(document)
    analysis, simulated = vp.analyze(paytable), vp.simulate(paytable, hands=200_000)
    for figure in ("rtp", "variance", "long_run_variance"):
        assert getattr(analysis, figure) == pytest.approx(getattr(solved, figure), rel=1e-7), figure
    assert (analysis.rtp_exact is None) == bool(document["counters"])
    assert analysis.feature.paytable_rtp + sum(rule.rtp for rule in analysis.feature.rules) == pytest.approx(solved.rtp)
    assert abs(simulated.rtp - analysis.rtp) < 4 * simulated.standard_error
    risk, short = vp.assess_risk(paytable, hands=3), vp.simulate(paytable, hands=3, sessions=50_000).sessions
    assert abs(risk.results.chance_ahead - short.ahead) <= 4 * short.ahead_standard_error + risk.results.error


def test_the_cost_of_each_hold_matches_brute_force_in_every_state():
    rules = [{"final": "Full House", "multiply": "pot", "set": {"pot": 1}}, {"final": "Two Pair", "step": {"pot": 1}}]
    document = {"plays": 2, "counters": {"pot": [1, 3, 9]}, "rules": rules}
    paytable, solved, best = small(document), naive.Solved(document), set()
    for state in solved.states:
        for deal in ("22335", "555AA", "2333A"):
            worths = {
                held: solved.worth(sums) for held, sums in solved.holds(deal, solved.game.tree(deal, state)[1]).items()
            }
            holds = vp.analyze_hand(paytable, keep(DECK, deal), state=f"pot={state[0]}").holds
            expected = [(max(worths.values()) - worths[ranks(hold.cards)]) / 5 for hold in holds]
            assert [hold.cost for hold in holds] == pytest.approx(expected, abs=1e-7)
            best.add((deal, ranks(holds[0].cards)))
    assert len(best) > 3, "no hold depends on the state, so this game tests too little"


def test_many_states_are_solved_in_blocks_as_few_are(monkeypatch):
    rules = [
        {"final": "Full House", "prize": "a", "set": {"a": 0}, "step": {"b": 1}},
        {"dealt": "nothing", "step": {"a": 1}},
    ]
    rules += [{"if": {"b": 9}, "bet": 0, "set": {"b": 0}}]
    counters = {"a": {"from": 0, "to": 14}, "b": {"from": 0, "to": 9}}
    dense = vp.analyze(small({"plays": 2, "counters": counters, "rules": rules}), state="a=14,b=8")
    monkeypatch.setattr(solver, "MOST_DENSE", 10)
    monkeypatch.setattr("pipeline.games.rules.solver._ROWS_PER_BLOCK", 32)
    monkeypatch.setattr("pipeline.games.rules.solver._CODES_PER_ROUND", 10)
    sparse = vp.analyze(small({"id": "again", "plays": 2, "counters": counters, "rules": rules}), state="a=14,b=8")
    for figure in ("rtp", "variance", "long_run_variance", "hit_frequency"):
        assert getattr(sparse, figure) == pytest.approx(getattr(dense, figure), rel=1e-8)
    assert sparse.feature.state_value == pytest.approx(dense.feature.state_value)


@pytest.mark.parametrize(
    ("paytable_id", "variance"),
    [  # From a separate exact solver.
        ("wheel-poker/bonus-poker/8-5", 61.53001),
        ("big-times-draw/bonus-poker/7-5", 69.24701),
        ("pay-the-aces/bonus-poker/8-5", 29.55714),
        ("ultimate-4-of-a-kind/jacks-or-better/9-5", 89.01909),
    ],
)
def test_variances_of_real_machines(paytable_id, variance):
    assert float(vp.analyze(paytable_id).variance) == pytest.approx(variance, abs=1e-5)


def test_rules_that_change_nothing_give_the_ordinary_game():
    ordinary, written = vp.analyze(JACKS, plays=3), vp.analyze(jacks("bet = 5"), plays=3)
    assert (written.hands, written.variance, written.covariance) == (
        ordinary.hands,
        ordinary.variance,
        ordinary.covariance,
    )


def test_free_deals_and_a_machine_left_with_some():
    file = jacks(FREE_DEALS, EIGHT_FIVE)
    assert vp.analyze(file).rtp == pytest.approx(0.9611804128, abs=1e-9)  # From a separate solver.
    left, empty = (vp.analyze(file, state=f"free={count}").feature for count in (4, 0))
    assert (left.worth_playing, empty.worth_playing, empty.state_profit) == (True, False, 0)
    assert 4 * 1.9 < left.state_profit < left.state_value * 1.01 + 0.5
    assert vp.assess_risk(file, hands=4, state="free=4").results.chance_ahead > 0.8
    showing = vp.analyze_hand(file, "Js Jh 9c 5d 2c", state="free=3")
    assert (showing.showing, showing.best.ev) == ("Free: 2x", 2 * vp.analyze_hand("8/5 job", "Js Jh 9c 5d 2c").best.ev)


def test_the_example_of_ultimate_x_gold_is_solved_and_played_alike():
    example = ROOT / "docs/examples/ultimate-x-gold.toml"
    analysis, simulated = vp.analyze(example), vp.simulate(example, hands=3_000_000)
    assert analysis.rtp == pytest.approx(1.0686761749, abs=1e-9)  # From a separate solver.
    assert abs(simulated.rtp - analysis.rtp) < 4 * simulated.standard_error < 0.01
    assert "placeholders" in analysis.assumes[0]
    assert simulated.assumes == analysis.assumes


def test_a_meter_that_climbs_through_thousands_of_values():
    rules = [{"chance": "1/2", "step": {"meter": 1}}, {"chance": "1/2000", "prize": "meter", "set": {"meter": 0}}]
    analysis = vp.analyze(small({"counters": {"meter": {"from": 0, "to": 2999}}, "rules": rules}))
    # From a reset, the first step comes before a hit with chance 2000/2001, and each further one with 1999/2001.
    mean = sum(2000 / 2001 * (1999 / 2001) ** step for step in range(2999))
    assert analysis.rtp - vp.analyze(small({})).rtp == pytest.approx(mean / 2000 / 5, rel=1e-6)


def test_the_order_of_the_states_in_a_pass_changes_no_figure(monkeypatch):
    hands = {"rare": "Full House", "common": "Three of a Kind"}
    rules = [{"final": hand, "multiply": name, "set": {name: 1}} for name, hand in hands.items()]
    rules.append({"chance": "1/3", "step": dict.fromkeys(hands, 1)})
    game = {"counters": {name: {"from": 1, "to": 40} for name in hands}, "rules": rules}
    plain = vp.analyze(small(game))
    monkeypatch.setattr("pipeline.games.rules.solver._FEWEST_TO_SORT", 0)
    monkeypatch.setattr("pipeline.games.rules.solver._ROWS_PER_BLOCK", 256)
    for bet, counters in ((6, game["counters"]), (7, dict(reversed(game["counters"].items())))):
        other = vp.analyze(small(game | {"counters": counters, "bet": bet}))
        assert other.rtp * bet == pytest.approx(plain.rtp * 5, abs=1e-8)
        assert other.variance == pytest.approx(plain.variance, rel=1e-7)


def test_merging_the_situations_that_reach_one_state_changes_no_figure(monkeypatch):
    rules = [
        {"dealt": "Two Pair", "step": {"a": 1, "b": 2}},
        {"dealt": "Three of a Kind", "set": {"b": {"1": 1, "3": 2}}},
        {"final": "Full House", "multiply": "a", "set": {"a": 1}},
        {"final": "Four of a Kind", "prize": "b", "per": "deal", "set": {"b": 1}},
    ]
    game = {"counters": {"a": [1, 2, 3], "b": [1, 2, 3, 40]}, "rules": rules, "plays": 2}
    apart = vp.analyze(small(game | {"bet": 6}))
    monkeypatch.setattr(solver, "MOST_STATES_IN_DETAIL", 0)
    merged = vp.analyze(small(game | {"bet": 12}))
    assert (2 * merged.rtp, merged.variance) == pytest.approx((apart.rtp, apart.variance), rel=1e-9)
    assert merged.long_run_variance == pytest.approx(apart.long_run_variance, rel=1e-9)


def test_a_counter_that_wanders_up_and_down_is_as_often_at_each_value():
    rules = [
        {"chance": "1/2", "step": {"level": 1}},
        {"chance": "1/2", "step": {"level": -1}},
        {"chance": "1/1000000", "prize": "level"},
    ]
    analysis = vp.analyze(small({"counters": {"level": {"from": 0, "to": 1500}}, "rules": rules}))
    # The top is left more often than it is reached from below: it has half the chance of any other value.
    mean = (sum(range(1500)) + 1500 / 2) / 1500.5
    assert analysis.rtp - vp.analyze(small({})).rtp == pytest.approx(mean / 10**6 / 5, abs=1e-9)


@pytest.mark.parametrize(
    "game", ["multi-strike/jacks-or-better/9-6", "shockwave", "fortune-x", "ultimate-x", "bonus-streak"]
)
def test_a_state_can_be_typed_as_it_is_shown(game):
    source = next(each for each in catalogue_ids() if each.startswith(game))
    memory = choose_bet(source).variant.memory
    queues = getattr(memory, "queues", None)
    states = [(queue,) * memory.plays for queue in queues.all] if queues else range(memory.state_count)
    for state in filter(lambda state: game != "ultimate-x" or all(state), states):
        assert memory.parse_state(memory.state_in_words(state)) == state


def test_a_roll_can_be_typed_as_it_is_shown_and_a_bare_number_needs_one_meaning():
    wheel = {"name": "Wheel, big", "chance": "1/2", "multiply": {"2": 1, "3": 1}, "prize": {"10": 1, "20": 1}}
    game = small(
        {"counters": {"a": [1, 2], "b_2": [1, 2]}, "rules": [wheel, {"chance": "1/2", "step": {"a": 1, "b_2": 1}}]}
    )
    for typed in ("Wheel, big: 3x, 20 coins", "wheel, big=x3, 20 coins, 2=no"):
        hand = vp.analyze_hand(game, "As Ah 2c 3d 5c", rolled=typed, state="A 2, b 2 2")
        assert (hand.showing, hand.state) == ("Wheel, big: 3x, 20 coins", "a=2,b_2=2")
    for options, cause in (({"rolled": "3"}, "Say which"), ({"state": "2"}, "each counter")):
        with pytest.raises(vp.InputError, match=cause):
            vp.analyze_hand(game, "As Ah 2c 3d 5c", **options)
    assert vp.analyze_hand("fortune-x/double-double-bonus/9-6", "As Ah Kc Qd Jc", state=3).state == "offer=3"


def test_a_sessions_first_deal_is_like_any_other():
    assert vp.assess_risk(HOT_ROLL, hands=1).results.mean == pytest.approx(2 * (float(vp.analyze(JACKS).rtp) - 1))
    assert vp.assess_risk(HOT_ROLL, hands=20, bankroll=40, rebate="10%").rebate
    simulated = vp.simulate(HOT_ROLL, hands=2, sessions=10**6)
    assert abs(simulated.rtp - simulated.expected_rtp) < 4 * simulated.standard_error < 0.03
    rides = sum("Ride" in _first_deal("multi-strike/jacks-or-better/9-6", seed).showing for seed in range(60))
    assert 0 < rides < 15


def _first_deal(source, seed):
    machine = vp.train(source, seed=seed)
    machine.deal_or_draw()
    return machine.cabinet


def test_offers_and_rolls_are_answered():
    def offer(cards, state):
        (only,) = vp.analyze_hand(FORTUNE_X, cards, state=state).offers
        return only.take

    assert offer("As Ah Ad Ac 2c", "offer=2")
    assert not offer("Ks 9h 7d 4c 2c", "offer=8")
    plain, rolled = (call_json("hand", HOT_ROLL, "Js Jh 9c 5d 2c", *more) for more in ([], ["--rolled", "dice=7"]))
    assert rolled["holds"][0]["ev"] == pytest.approx(7 * plain["holds"][0]["ev"])
    with pytest.raises(vp.InputError, match="'Dice' never shows 13"):
        vp.analyze_hand(HOT_ROLL, "Js Jh 9c 5d 2c", rolled={"Dice": 13})


def test_left_multipliers_are_played_off_at_five_coins():
    ordinary = vp.analyze_hand("8/6 job", "Js Jh 9c 5d 2c", plays=3).holds
    holds = vp.analyze_hand(ULTIMATE_X, "Js Jh 9c 5d 2c", coins=5, state="12,1,4").holds
    assert [(h.cards, h.ev, h.cost) for h in holds] == [(h.cards, h.ev * 17 / 3, h.cost * 17 / 3) for h in ordinary]


def test_every_row_multiplies_out_and_the_top_award_counts_multipliers():
    file = jacks('[modes.only]\npays = { "Four of a Kind" = 113 }')
    assert {hand.hand: hand.pay for hand in vp.analyze(file).hands}["Four of a Kind"] == 113
    with pytest.raises(vp.InputError, match="would change nothing"):
        vp.analyze(file, pay="Four of a Kind=50")
    (bet,) = vp.make_par_sheet(HOT_ROLL).paytables[0].bets[:1]
    assert all(line.mean_pay * line.probability / bet.stake == line.rtp for line in bet.lines)
    assert (bet.top_award.coins, round(bet.top_award.frequency)) == (48_000, 8_724_358)
    assert bet.volatility_index == pytest.approx(11.646, abs=1e-3)


def test_what_is_only_known_on_average_is_null_or_refused():
    for source, cause in (
        ("lucky-quads-wheel/bonus-poker/8-5", r"rule 1 \('Wheel'\): only its mean"),
        ("9/6 job spin poker", "one deck"),
    ):
        analysis = vp.analyze(source)
        assert (analysis.variance, analysis.volatility_index, analysis.confidence_bands[0].low) == (None, None, None)
        assert "not known" in call("analyze", source)
        assert vp.make_par_sheet(source).to_xlsx()
        for ask in (lambda s: vp.assess_risk(s, hands=10), lambda s: vp.simulate(s, hands=10), vp.train):
            with pytest.raises(vp.InputError, match=cause):
                ask(source)
    assert (analysis.rtp, analysis.plays) == (vp.analyze(JACKS).rtp, 9)


def test_assumptions_go_with_the_figures():
    assert not vp.analyze(HOT_ROLL).assumes
    assert not vp.analyze("double-bonus/9-7").assumes
    borrowed = vp.analyze("double-bonus/9-7", feature="ultimate-x", plays=10)
    assert "has the settings of ultimate-x/double-bonus/" in borrowed.assumes[0]
    assert "Full House 12x" in borrowed.feature.settings["Multipliers"]
    assert "17, 33" in vp.analyze("9/6 job", feature="super-times-pay").assumes[0]
    assert "taken to pay 250" in vp.analyze("double-bonus/9-7", coins=1).assumes[0]
    sheets = [vp.make_par_sheet("double-bonus/9-7", coins=coins) for coins in (None, "all")]
    assert [(len(sheet.paytables[0].bets), bool(sheet.assumes)) for sheet in sheets] == [(1, False), (5, True)]


def test_a_tax_goes_by_the_whole_deal_in_a_simulation():
    money = {"denomination": 1, "tax": "20:50%", "plays": 2}
    for paytable in (small({}), small({"rules": [{"chance": "1/2", "prize": 10}]})):
        simulated = vp.simulate(paytable, hands=300_000, **money)
        assert abs(simulated.net_rtp - vp.analyze(paytable, **money).net_rtp) < 4 * simulated.net_standard_error
        assert simulated.net_rtp < simulated.rtp - 0.1


def test_a_named_feature_joins_the_files_own_rules():
    both = vp.analyze(jacks('feature = "hot-roll"\nbet = 11\n[[rules]]\ndealt = { A = 4 }\nprize = 1000'))
    assert both.rtp == vp.analyze(JACKS).rtp * Fraction(10, 11) + Fraction(48 * 1000, math.comb(52, 5) * 11)
    assert [rule.name for rule in both.feature.rules] == ["Dice", "Rule 2"]


def test_rules_are_played_without_compiling():
    small(
        {"counters": {"a": [1, 2]}, "rules": [{"final": "Two Pair", "multiply": "a", "set": {"a": {"1": 1, "2": 1}}}]}
    )
    arguments = ("simulate", "small.json", "--hands", 500, "--json")
    assert json.loads(vpoker(*arguments, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}).stdout) == call_json(*arguments)


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ('[[rules]]\nname = "W"\nfinall = "Flush"\nprize = 1', r"rule 1 \('W'\).*unknown key 'finall'.*'final'"),
        ('[[rules]]\nfinal = "Flash"\nprize = 1', "rule 1.*Flash"),
        ("[[rules]]\nstep = { pot = 1 }", "rule 1.*no counter 'pot'"),
        ('[[rules]]\nfinal = "Flush"', "rule 1.*does nothing"),
        ('[[rules]]\nfinal = "Flush"\noptional = true\nprize = 1', "too late for `optional`"),
        ('[[rules]]\nprize = 1\n[[rules]]\nfinal = "Five of a Kind"\nprize = 1', "rule 2.*never fire.*`final`"),
        ("[[rules]]\ndealt = { A = 3, K = 3 }\nprize = 1", "rule 1.*never fire.*`dealt`"),
        ("[counters]\na = [1, 2]\n[[rules]]\nif = { a = 2 }\nprize = 1", "rule 1.*never fire.*`if`"),
        ("bet = 0", "free play.*need never end"),
        (
            '[counters]\na = [0, 1]\n[[rules]]\nfinal = "Flush"\nset = { a = 1 }\n[[rules]]\nif = { a = 1 }\nbet = 0\n'
            '[[rules]]\nfinal = "Royal Flush"\nset = { a = 0 }',
            "free play in rule 2 need never end",
        ),
        ("[counters]\na = { from = 1, to = 9999 }\nb = { from = 1, to = 999 }", "9,989,001 states, and the limit"),
        (
            "".join(
                f'[modes.{own}]\nbet = {bet}\nnext.any = {{ {own} = "{10**15 - 1}/{10**15}", {other} = 1e-15 }}\n'
                for own, other, bet in ("ab5", "ba6")
            ),
            "cannot be proven",
        ),
    ],
)
def test_a_bad_rule_is_named(head, message):
    with pytest.raises(vp.InputError, match=f"(?s){message}"):
        call("analyze", jacks(head))


def test_the_search_for_a_long_pots_states_can_be_withdrawn():
    def withdraw(_):
        raise notices.WithdrawnError

    rules = [{"step": {"pot": 1}}, {"final": "Four of a Kind", "prize": "pot", "set": {"pot": 1}}]
    model = Model(place_bet(small({"counters": {"pot": {"from": 1, "to": 2000}}, "rules": rules})))
    assert solver.survey(model)[0].codes.tolist() == [*range(2000)]
    with notices.watched(withdraw), pytest.raises(notices.WithdrawnError):
        solver.survey(model)
