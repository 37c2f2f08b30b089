"""Shorthand with a feature's name in it: "8/6 job ultimate x 10-play", "12/8 shockwave"."""

import re

from pipeline import notices
from pipeline.errors import InputError
from pipeline.load.catalogue import catalogue
from pipeline.load.feature_words import find_mention, take_plays
from pipeline.load.features import with_named_feature
from pipeline.load.games import plain_words
from pipeline.load.hints import Hints
from pipeline.load.shorthand import read_shorthand
from pipeline.paytable.model import Paytable
from pipeline.spelling import command, option
from pipeline.variants.registry import place_bet
from pipeline.variants.variant import NO_FEATURE


def read_feature_shorthand(text: str, hints: Hints) -> Paytable | None:
    """None if it names no feature."""
    if not (mention := find_mention(text)):
        return None
    if not mention.feature:
        raise InputError(
            f"{mention.title} is not solved here. "
            f"For the ordinary game, as with {option('feature', NO_FEATURE)}, leave its name out."
        )
    (plays, rest), known = take_plays(mention.rest), catalogue(mention.feature)
    if re.search(r"[a-z]", plain_words(rest)) or hints.game:
        if not (ordinary := read_shorthand(rest.strip(" ,/-"), hints)):
            return None
        paytable = with_named_feature(ordinary, mention.feature, plays or hints.plays, catalogue)
        meaning = paytable.game, paytable.pays(), paytable.feature
        paytable = next((each for each in known if (each.game, each.pays(), each.feature) == meaning), paytable)
    else:  # A game of its own, whose ids have no other game's name in them.
        wanted = f"{mention.feature}/{'-'.join(re.findall('[0-9]+', rest))}"
        fitting = [each for each in known if each.id == wanted or (wanted.endswith("/") and len(known) == 1)]
        if not fitting:
            raise InputError(f"say which game and pays have {mention.title}. {command('list')} shows the catalogue's.")
        paytable = fitting[0]
    if plays and place_bet(paytable).plays != plays:
        raise InputError(f"the number of plays is an option for {mention.title}. Pass {option('plays', plays)}.")
    notices.tell(f"{text!r}: read as {paytable.id}, with {mention.title}.")
    return paytable
