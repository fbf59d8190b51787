"""`held(SEAT, 'CARDS')`: how many of those cards that seat was dealt."""

from collections.abc import Mapping, Sequence

from simcards.catalog.hands import Dealing
from simcards.catalog.setup import Setup
from simcards.model.cards import Cards
from simcards.query import operators
from simcards.query.limits import limits_of
from simcards.query.tree import DEAL, ColumnType, Constant, Held, Kind, Node, operation
from simcards.support.errors import InputError, brief

_USAGE = "held() takes a seat and some cards, ranks or suits in single quotes, like held(0, 'QS') or held(2, 'A K')."


def held(given: Sequence[Node], columns: Mapping[str, ColumnType]) -> Held:
    setup = _setup_of(columns)
    match given:
        case [seat, Constant(value=str(names))] if seat.kind is Kind.WHOLE:
            _check_seat(seat, setup.players)
            plain = operation("held", Kind.WHOLE, seat)
            return Held(**vars(plain), cards=_cards(names, setup), dealing=Dealing.of(setup))
        case [seat, Constant(value=str())]:
            raise InputError(f"the seat in held() must be a whole number, not {operators.described(seat)}.")
    raise InputError(_USAGE)


def _setup_of(columns: Mapping[str, ColumnType]) -> Setup:
    dealt_by = columns[DEAL].dealt_by if DEAL in columns else None
    if dealt_by is None:
        raise InputError("held() counts the cards of one deal, and a match has many. Ask about single deals.")
    return dealt_by()


def _check_seat(seat: Node, players: int) -> None:
    least, most = limits_of(seat, {})
    if most < 0 or least >= players:
        raise InputError(f"the seat in held() must be from 0 to {players - 1}.")


def _cards(names: str, setup: Setup) -> Cards:
    """Refuses a name that stands for no card in play, since it could only ever count 0."""
    in_play, found = setup.new_game().cards, 0
    for name in names.replace(",", " ").replace(";", " ").split():
        try:
            named = setup.pack.cards(name) & in_play
        except InputError as error:
            raise InputError(
                f"{str(error).rstrip('.')}. held() also takes ranks and suits, with spaces between."
            ) from None
        if not named:
            raise InputError(
                f"{brief(name)} is not in this pack of {setup.game}: {' '.join(setup.pack.names(in_play))}."
            )
        found |= named
    if not found:
        raise InputError(_USAGE)
    return found
