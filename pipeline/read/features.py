"""A paytable's feature: from a section of its file, or by name with that game's usual settings.

The usual settings of `feature = "ultimate-x"` are in the catalogue. As the catalogue's own files are read here too, the
caller hands it in, as `known`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from pipeline import notices
from pipeline.errors import InputError, located, quoted
from pipeline.games.multiplied import Multiplied
from pipeline.games.registry import FEATURES, find_feature, variant_of
from pipeline.games.variant import NO_FEATURE, Variant
from pipeline.paytable.model import MAX_NAME_LENGTH, Paytable
from pipeline.paytable.section import Section
from pipeline.spelling import in_a_file, option, passing

from .games import WORDS
from .titles import find_mention, take_plays

SETTING_KEYS = tuple(key for feature in FEATURES for key in feature.file_keys())
FEATURE_KEYS = ("feature", "assumed", *SETTING_KEYS)

Known = Callable[[str], Sequence[Paytable]]  # The catalogue's paytables in a folder.


def read_features(document: Section, paytable: Paytable, known: Known) -> Paytable:
    """The paytable with what its file says of features."""
    given = {feature: key for feature in FEATURES for key in reversed(feature.file_keys()) if key in document.values}
    played = [key for feature, key in given.items() if not feature.is_optional]
    if len(played) > 1:
        raise InputError(
            f"{document.where(played[1])}: [{played[0]}] is a game of its own, and cannot be joined with "
            f"`{played[1]}`. Make a file for each."
        )
    published, name = paytable.published, document.get("feature", str)  # It is the return of whatever the file plays.
    for feature in given:
        settings = feature.read(document, paytable)
        paytable = paytable.offering(settings) if feature.is_optional else paytable.with_feature(settings)
    if name is not None:
        with located(document.where("feature")):
            if not played or name.strip().casefold() == NO_FEATURE:
                paytable = with_named_feature(paytable, name, None, known)
            elif find_feature(name)[1] not in given:
                raise InputError(f"{quoted(name)} cannot be joined with `{played[0]}`. Take one of them out.")
    if (assumed := document.get("assumed", str)) is not None and paytable.feature:
        paytable = replace(paytable, feature=_with_assumed(paytable, assumed.strip(), known))
    return replace(paytable, published=published, assumed="" if paytable.feature else (assumed or "").strip())


def with_named_feature(paytable: Paytable, name: str, plays: int | None, known: Known) -> Paytable:
    """A paytable that has this feature already keeps its own settings."""
    if name.strip().casefold() == NO_FEATURE:
        return _without_feature(paytable)
    name, feature = find_feature(name)
    if variant_of(paytable).name == name:
        return paytable
    ordinary = _without_feature(paytable)
    return ordinary.with_feature(feature.usual(name, ordinary, plays, known(f"{name}/{paytable.game_id}")))


def refuse_unplayed_feature(titles: Iterable[str], chosen: str | None = None) -> None:
    """A machine that a title names must be the feature that was `chosen`, unless that is "none".

    Pays may be tried with another feature that is solved here. But Super Draw cannot stand in for Super Draw 6.
    """
    if chosen and chosen.strip().casefold() == NO_FEATURE:
        return
    ordinary = f"the ordinary game, {passing('feature', NO_FEATURE)}" + in_a_file(' or write feature = "none"')
    for title in titles:
        if not (mention := find_mention(title)):
            continue
        names = f"{quoted(title)} names {mention.title}"
        if not mention.feature:
            instead = f"; for {chosen} alone, take that name out" if chosen else ""
            raise InputError(
                f"{names}, which is not solved here. {advice_on_rules(mention.title)} For {ordinary}{instead}."
            )
        if not chosen:
            needs_plays = issubclass(find_feature(mention.feature)[1], Multiplied)
            plays = f" {option('plays', take_plays(title)[0] or 10)}" if needs_plays else ""
            raise InputError(
                f"{names}, but its settings are not given. "
                f"For the usual ones, {passing('feature', mention.feature)}{plays}; for {ordinary}."
            )
        if find_feature(chosen)[0] != mention.feature:
            notices.warn(f"{names}, but it is played with {chosen} instead.")


def advice_on_rules(machine: str) -> str:
    """For one that is not solved. Many have something that no rule can say."""
    if machine in WORDS["fit_rules"]:
        return "Describe it as [[rules]], in a file."
    return (
        "A file can describe a machine only if it has no second draw, extra card, paid choice after the deal, "
        "counter for each play or counts of suits."
    )


def _with_assumed(paytable: Paytable, in_file: str, known: Known) -> Variant:
    """The file's words follow those of the machine that it names, and `assumed = ""` takes those away."""
    variant = variant_of(paytable)
    assumed = f"{variant.assumed} {in_file}" if in_file and variant.assumed not in in_file else in_file
    for sentence in replace(variant, assumed=assumed).outdated(paytable, known):
        assumed = assumed.replace(sentence, "")
    return replace(variant, assumed=" ".join(assumed.split()))


def _without_feature(paytable: Paytable) -> Paytable:
    """A name that speaks of the feature must not outlast it unremarked."""
    ordinary = paytable.with_feature(None)
    if paytable.feature and (mention := find_mention(paytable.name)):
        return replace(ordinary, name=f"{paytable.name} (without {mention.title})"[:MAX_NAME_LENGTH])
    return ordinary
