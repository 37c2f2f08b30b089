"""Paytables as players say them: "9/6 job", "15/9/5 deuces", "NSUD", "job 1-2-3-4-6-9-25-50-800".

The numbers are pays of lines that follow each other on the machine's glass, and players start where they please: in
Deuces Wild, 25/15/9 and 15/9/5 are one paytable. So each line to start at gives a reading. One that the catalogue has
is taken first, then one that is clearly the nearest to the game's usual pays. Otherwise we ask.

It may also name a feature or a return, as in "8/6 job ultimate x 10-play" and "9/6 DDB 98.98%". "Progressive" changes
no pay: "8/5 JoB Progressive" is 8/5 Jacks or Better with its meter at the reset.
"""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import product

from pipeline import notices
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.games.variant import NO_FEATURE
from pipeline.paytable.amounts import format_number, parse_pay, read_denomination
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import MAX_COINS, Line, Paytable, Published, UsualPlay
from pipeline.paytable.money import Money
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.spelling import command, option, passing

from .catalogue import Pays, catalogue, catalogue_paytable, distance, usual_pays
from .draft import USUAL_JACKPOT, warn_of_low_royal
from .features import advice_on_rules, with_named_feature
from .games import Hints, KnownGame, find_game, known_games, plain_words
from .titles import PERCENT, Mention, find_mention, percent_in, take_plays

_NUMBERS = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?:(?: *[-/–,:] *| +)\d+(?:\.\d+)?)+(?![\d.]|s\b)")
_DENOMINATION = re.compile(r"[$€£](?:100|\d\d?|(?=\.\d))(?:\.\d+)?(?!,?\d)|\b\d\d? ?(?:¢|c\b|cents?\b)")
_PROGRESSIVE = re.compile(
    r"(?i)(?:\b(?:with|w/) ?(?:a )?)?\b(?:royal )?prog(?:r|ressives?)?\b(?: (?:royal(?! aces)|jackpot))?"
)
_AT_RESET = "The top line is a progressive, and is taken to be at its reset unless a meter is given."
_ACE_KICKER = re.compile(r"^(?:\d{3,4}\D+)?400\D+(?=200\D)|(?<=\D200)\D+400(?=\D+\d{3,4}$)")
_ROYAL = Pattern(Kind.ROYAL_FLUSH)
_WILD_ROYAL = Pattern(Kind.WILD_ROYAL_FLUSH)
_LARGEST_ROYAL_PER_COIN = 2000
_CLEARLY_NEARER = Fraction(2, 3)


def read_shorthand(text: str, hints: Hints) -> Paytable | None:
    """None if the text is not shorthand at all."""
    stated = Published(percent) if (percent := percent_in(text)) else None
    name, is_progressive = _PROGRESSIVE.subn(" ", _DENOMINATION.sub(" ", PERCENT.sub(" ", text, count=1)))
    if mention := find_mention(name):
        paytable = _with_feature(mention, hints)
    else:
        plays, name = take_plays(name)
        paytable = _ordinary(name, hints, stated)
        if paytable and plays:
            paytable = replace(paytable, played=UsualPlay(plays=plays))
    if not paytable:
        if is_progressive and re.search(r"\d{3}", name):
            raise InputError(f"shorthand has no place for a meter. Leave it out, and give it with {option('meter')}.")
        return None
    if is_progressive:
        paytable = replace(paytable, assumed=f"{paytable.assumed} {_AT_RESET}".strip())
    notices.tell(f"{text!r}: read as {paytable.id}, per coin at {paytable.max_bet} coins: {_listed(paytable.pay_of)}.")
    warn_of_low_royal(paytable, repr(text))
    if coin := _DENOMINATION.search(text):
        currency = {"€": "EUR", "£": "GBP"}.get(coin[0][0])
        paytable = replace(paytable, money=Money(read_denomination(coin[0]), currency))
    if stated and not _returns(paytable, stated):
        if len(re.findall(r"[\d.]+", name)) < len(paytable.lines):
            raise InputError(f"{paytable.id} does not return {stated.percent}%, so some pay differs. Give them all.")
        return replace(paytable, published=stated)  # Its figures will come with a warning.
    return paytable


def _returns(paytable: Paytable, stated: Published) -> bool:
    return stated.agrees_with(Fraction(solve(place_bet(paytable)).figures.rtp))


def _with_feature(mention: Mention, hints: Hints) -> Paytable | None:
    if not mention.feature:
        raise InputError(
            f"{mention.title} is not solved here. {advice_on_rules(mention.title)} "
            f"For the ordinary game, as with {option('feature', NO_FEATURE)}, leave its name out."
        )
    (plays, rest), known = take_plays(mention.rest), catalogue(mention.feature)
    has_words = re.search("[a-z]", plain_words(rest)) or hints.game
    game, label = find_game(_NUMBERS.sub("", rest)), "-".join(re.findall("[0-9]+", rest))
    wanted = f"{mention.feature}/{game.id}/{label}" if game else f"{mention.feature}/{label}"
    own = [each for each in known if each.id == wanted or (not (game or label) and len(known) == 1)]
    if own and (game or not has_words):
        paytable = own[0]  # The machine's other pays may not be the ordinary game's.
    elif not has_words:
        raise InputError(f"the game and pays of {mention.title} are missing. {command('list')} shows some.")
    elif ordinary := _ordinary(rest.strip(" ,/-"), hints, None):
        paytable = with_named_feature(ordinary, mention.feature, plays or hints.plays, catalogue)
        meaning = paytable.game, paytable.pays(), paytable.feature
        paytable = next((each for each in known if (each.game, each.pays(), each.feature) == meaning), paytable)
    else:
        return None
    if plays and place_bet(paytable, None, hints.plays).plays != plays:
        raise InputError(f"the number of plays is an option for {mention.title}. So {passing('plays', plays)}.")
    notices.tell(f"It is played with {mention.title}.")
    return paytable


def _ordinary(text: str, hints: Hints, stated: Published | None) -> Paytable | None:
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text) if re.search(r"\d[-/]\d", text) else text
    found = _NUMBERS.search(plain)
    if found and (apart := re.match(r"(\d+) +\d+[-/]\d", found[0])):  # "10 9/6" may be ten plays, or machine 10.
        raise InputError(f"{apart[1]} stands apart from the pays. Join it to them with '/', or leave it out.")
    words = plain_words(plain.replace(found[0], " ") if found else plain)
    words = re.sub(r"\b(?:fp|fullpay)\b", "full pay", words)
    numbers = [parse_pay(number, "a line") for number in re.findall(r"[\d.]+", found[0])] if found else []
    game = find_game(words.replace("full pay", "")) if words else hints.known_game
    if nicknamed := _nicknamed(words, hints.known_game, numbers):
        return nicknamed
    if game and stated:  # The return tells apart the paytables that the numbers fit.
        meant = [each for each in catalogue(game.id) if not numbers or _fits(each, numbers)]
        if len(meant := [each for each in meant if not each.game.has_places and _returns(each, stated)]) == 1:
            return meant[0]
    if game and found and _ACE_KICKER.search(found[0]) and game.id == "deuces-wild":
        return _with_ace_kicker(game, numbers)
    if game and numbers:
        return _from_numbers(game, numbers)
    if game and words:
        ids = ", ".join(paytable.id for paytable in catalogue(game.id))
        raise InputError(f"the pays are missing, and {game.name} has many paytables. Add them, or give an id: {ids}.")
    if numbers and not words:
        raise InputError(f"these pays could be for many games. Add the game, as in '9/6 job', or use {option('game')}.")
    return None


def _with_ace_kicker(game: KnownGame, numbers: list[Fraction]) -> Paytable:
    """In "400/200/25/15/9/4/4/3" the 400 is for four deuces with an ace, a line that the game usually lacks."""
    if numbers[0] == 400 and numbers[-1] == 1:
        raise InputError(
            "400 could be the royal's pay, or that of four deuces with an ace. Put the royal's 800 before it; "
            f"or leave it out, and {passing('pay', 'Royal Flush=400')}."
        )
    base = _from_numbers(game, [number for number in numbers if number != 400])
    paytable = base.with_added_pay("Four Deuces with Ace", 400)
    return replace(paytable, id=f"{base.id}-ace400", name=f"{base.name} (Four Deuces with Ace 400)")


def _fits(paytable: Paytable, numbers: list[Fraction]) -> bool:
    return _has(paytable, *_readings(known_games()[paytable.game_id], numbers))


def _nicknamed(words: str, hinted: KnownGame | None, numbers: list[Fraction]) -> Paytable | None:
    """A nickname alone will do when only one game has it; otherwise it needs the game's name."""
    meant = {
        paytable_id
        for game in known_games().values()
        for nickname, paytable_id in game.nicknames.items()
        if (words == nickname and hinted in (None, game))
        or any(words in (f"{nickname} {name}", f"{name} {nickname}") for name in game.aliases)
    }
    if len(meant) > 1:
        raise InputError(f"this could be {' or '.join(sorted(meant))}. Add the game's name.")
    paytable = catalogue_paytable(meant.pop()) if meant else None
    if paytable and numbers and not _fits(paytable, numbers):
        raise InputError(f"the nickname means {paytable.id}, which has other pays. Give one or the other.")
    return paytable


def _from_numbers(game: KnownGame, numbers: list[Fraction]) -> Paytable:
    """The catalogue's paytable with these pays, or else a new one that takes its other pays from the nearest.

    The customary reading is tried first, and *standard* tables, whose ids are only pays, before those with a bonus.
    """
    readings, usual = _readings(game, numbers), usual_pays(game)
    tables = [paytable for paytable in catalogue(game.id) if paytable.pay_of.keys() == usual.keys()]
    standard = [paytable for paytable in tables if re.fullmatch(r".*/[\d-]+", paytable.id)]
    label = "-".join(map(format_number, numbers))
    for meant, among in product((readings[:1], readings[1:]), (standard, tables)):
        if fitting := [paytable for paytable in among if _has(paytable, *meant)]:
            return _one_of(fitting, game.nicknames.get(label.replace("-", " ")))
    stated = _nearest(readings, usual)
    if len(stated) < len(usual) and _count_far(3, stated, usual):
        raise InputError(f"these are far from the pays of {game.name}. Check the game, or give them all.")
    if len(stated) < game.shortest:
        raise InputError(f"no paytable of {game.name} has these. Give {game.shortest} or more of its pays.")
    base = _nearest_real([*standard, *tables], stated)
    pays = base.pay_of | stated
    if assumed := {line: pay for line, pay in pays.items() if line not in stated}:
        notices.warn(
            f"{label} {game.name} is not in the catalogue. It sets {_listed(stated)}; "
            f"its other pays are those of {base.id}: {_listed(assumed)}."
        )
    return replace(
        base,
        id=f"{game.id}/{label}",
        name=f"{label.replace('-', '/')} {game.name}",
        coins=(MAX_COINS,),
        lines=tuple(Line(pattern, (pay,)) for pattern, pay in pays.items()),
        published=None,
        assumed=f"The pays that {label} {game.name} leaves out are those of {base.id}." if assumed else "",
        origin=f"{game.id}/{label}",
    )


def _nearest_real(tables: list[Paytable], stated: Pays) -> Paytable:
    """The first that is nearest from below: of those that exceed the stated pays least, the most alike.

    Casinos cut other lines along with the named ones: 8/5 Double Bonus has a straight of 4, and 9/6 one of 5. Taking
    the table below gives 9/5 the straight of 4, and so never lets a lower name pay more.
    """

    def nearness(table: Paytable) -> tuple[Fraction, Fraction]:
        own = table.pay_of
        return distance({line: pay for line, pay in stated.items() if pay < own[line]}, own), distance(stated, own)

    return min(tables, key=nearness)


def _one_of(fitting: list[Paytable], customary_id: str | None) -> Paytable:
    if len(fitting) == 1:
        return fitting[0]
    choices = " or ".join(each.id for each in fitting)
    if not customary_id:
        raise InputError(f"this could be {choices}. Give more of its pays.")
    notices.warn(f"these pays fit {choices}.")
    return replace(catalogue_paytable(customary_id), assumed=f"The pays not given are those of {customary_id}.")


def _readings(game: KnownGame, numbers: list[Fraction]) -> list[Pays]:
    """The ways to put the numbers on lines, the customary one first."""
    usual = usual_pays(game)
    if len(numbers) == len(usual):
        return [_full_list(game, numbers)]
    glass = _orders(usual)[0]
    if len(numbers) > 2 and numbers[-1] > numbers[0] >= numbers[1]:
        return _with_one_high_pay(game, _readings(game, numbers[:-1])[0], numbers[-1])
    first = glass.index(parse_hand(game.starts_at))
    starts = [first, *(start for start in range(glass.index(Pattern(Kind.FULL_HOUSE)) + 1) if start != first)]
    readings = [dict(zip(glass[start:], numbers, strict=False)) for start in starts]
    if _WILD_ROYAL in glass[2:]:  # It seldom varies, so "500/17/10" leaves it out.
        below_four_wilds = [line for line in glass[glass.index(_WILD_ROYAL) - 1 :] if line != _WILD_ROYAL]
        readings.append(dict(zip(below_four_wilds, numbers, strict=False)))
    if numbers[0] < numbers[-1] or len(numbers) > len(usual):
        raise InputError(
            f"shorthand for {game.name} goes from high to low, usually from {game.starts_at}, "
            f"or has all {len(usual)} pays. This has {len(numbers)}."
        )
    if numbers[0] > 2 * usual[glass[first]] and all(number % MAX_COINS == 0 for number in numbers):  # "45/30"
        readings.append({line: pay / MAX_COINS for line, pay in readings[0].items()})
    return [pays for pays in readings if len(pays) == len(numbers)]


def _with_one_high_pay(game: KnownGame, stated: Pays, pay: Fraction) -> list[Pays]:
    """In "9/6/90" the last number is a high line's: as in the catalogue, or else the likeliest that it raises."""
    usual = usual_pays(game)
    pay = pay / (MAX_COINS if pay > _LARGEST_ROYAL_PER_COIN else 1)
    high = [line for line in usual if line.kind >= Kind.FOUR_OF_A_KIND and line not in stated and usual[line] != pay]
    known = [line for line in high if any(_has(each, stated | {line: pay}) for each in catalogue(game.id))]
    general = sorted((line for line in high if line == Pattern(line.kind)), key=lambda n: distance({n: pay}, usual))
    if lines := known or [line for line in general[:1] if pay > usual[line]]:
        return [stated | {line: pay} for line in lines]
    raise InputError(f"cannot tell which line pays {format_number(pay)}. Set it with {option('pay')}.")


def _full_list(game: KnownGame, numbers: list[Fraction]) -> Pays:
    """Every line has a number, so only their order is in doubt."""
    falling = numbers if numbers[0] >= numbers[-1] else numbers[::-1]
    if falling[-1] == MAX_COINS and all(number % MAX_COINS == 0 for number in falling[1:]):
        notices.tell("The lowest pay is 5, so these are read as coins paid for a 5-coin bet.")
        falling = [number / MAX_COINS for number in falling]
    elif falling[-1] != 1 or falling[0] == USUAL_JACKPOT:
        raise InputError("a full list is per coin (800 down to 1), or for five coins (4000 down to 5).")
    usual = usual_pays(game)
    readings = [dict(zip(order, falling, strict=True)) for order in _orders(usual)]
    known = [paytable.pay_of for paytable in catalogue(game.id) if sorted(paytable.pays()) == sorted(falling)]
    if exact := [pays for pays in readings if pays in known]:
        return exact[0]
    if known and all(_count_far(2, pays, usual) for pays in readings):  # They are in an order of their own.
        return known[0]
    nearest = _nearest(readings, usual)
    if _count_far(2, nearest, usual) > 2 and falling != sorted(falling, reverse=True):
        raise InputError(f"cannot tell in what order these pays of {game.name} are. Name each hand, in a file.")
    return nearest


def _orders(usual: Pays) -> list[list[Pattern]]:
    """The orders in which lines are listed: as on the glass, by kind of hand, by pay, and a few more."""
    by_kind = list(usual)
    by_pay = sorted(by_kind, key=lambda line: -usual[line])
    kinds = [line.kind for line in by_kind]
    fives = [line for line in by_kind if line.kind == Kind.FIVE_OF_A_KIND]
    glass = list(by_kind)
    if fives and _WILD_ROYAL in usual and (len(fives) > 1 or usual[_WILD_ROYAL] > usual[fives[0]]):
        glass.remove(_WILD_ROYAL)
        glass.insert(kinds.index(Kind.FIVE_OF_A_KIND), _WILD_ROYAL)
    groups = [(line.kind, line.ranks) for line in glass]
    kicker_above = sorted(glass, key=lambda line: groups.index((line.kind, line.ranks)))
    kicker_below = sorted(glass, key=lambda line: (groups.index((line.kind, line.ranks)), line.kickers))
    fours_first = sorted(by_pay, key=lambda line: (line != _ROYAL, line.kind != Kind.FOUR_OF_A_KIND))
    return [glass, by_kind, by_pay, kicker_above, kicker_below, *([] if fives else [fours_first])]


def _nearest(readings: list[Pays], usual: Pays) -> Pays:
    """The reading nearest to the usual pays. Unless it is the customary one, it must be clearly so."""
    best, *others = sorted(readings, key=lambda pays: distance(pays, usual))
    for other in others:
        differing = {line: pay for line, pay in best.items() if other.get(line) != pay}
        instead = {line: pay for line, pay in other.items() if best.get(line) != pay}
        if (
            differing
            and best is not readings[0]
            and distance(differing, usual) > _CLEARLY_NEARER * distance(instead, usual)
        ):
            raise InputError(
                f"these could be the pays for {_listed(differing)}, or for {_listed(instead)}. "
                f"Give a paytable of the catalogue, and set each line with {option('pay')}."
            )
    return best


def _count_far(factor: int, pays: Pays, usual: Pays) -> int:
    """The lines that pay this many times more or less than usual. Royals vary too much to tell."""
    return sum(max(pay, usual[line]) >= factor * min(pay, usual[line]) for line, pay in pays.items() if line != _ROYAL)


def _has(paytable: Paytable, *readings: Pays) -> bool:
    """Whether it has the pays of any of these."""
    own = paytable.pay_of.items()
    return any(pays.items() <= own for pays in readings)


def _listed(pays: Pays) -> str:
    return ", ".join(f"{line.name} {format_number(pays[line])}" for line in sorted(pays, key=lambda line: -pays[line]))
