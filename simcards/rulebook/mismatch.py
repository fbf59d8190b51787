import simcards.plugin as sc

ACE = sc.ranks_of(sc.ranks("A"))
ACE_PLACE = sc.position(ACE)


def with_low_ace(ranks: sc.Ranks) -> int:
    """Gives the ranks in a line of fourteen, with the Ace at both ends, so that nothing turns the corner."""
    return ranks << 1 | ranks >> ACE_PLACE


def run_length(ranks: sc.Ranks) -> int:
    """Gives 3 or 4 if the ranks of a trick hold such a run, and otherwise 0."""
    line = with_low_ace(ranks)
    threes = line & line >> 1 & line >> 2
    return sc.count(threes) + 2 if threes else 0


def run_makers(ranks: sc.Ranks) -> sc.Ranks:
    """Gives the ranks that would stand in a run with two of these."""
    line = with_low_ace(ranks)
    over_two, between, under_two = line << 1 & line << 2, line << 1 & line >> 1, line >> 1 & line >> 2
    makers = over_two | between | under_two
    return makers >> 1 | (makers & 1) * ACE


def sets_among(distinct: int, a_triple: bool) -> tuple[int, int]:
    """Gives the pairs, and the size of any larger set, among four cards that show so many distinct suits or ranks."""
    if distinct == 1:
        return 0, 4
    return (0, 3) if a_triple else (4 - distinct, 0)


def matchings(trick: sc.Cards) -> tuple[int, int, int, int, int]:
    """Gives a full trick's suit pairs, larger suit set, rank pairs, larger rank set and run; a size is 0 if there is
    none."""
    ranks = sc.ranks_of(trick)
    suits = sc.count_suits(trick)
    suit_pairs, suit_set = sets_among(suits, sc.suits_with(trick, 3) != 0)
    of_a_rank = sc.count(trick & sc.of_ranks(sc.lowest(ranks)))
    rank_pairs, rank_set = sets_among(sc.count(ranks), sc.count(ranks) == 2 and of_a_rank != 2)
    return suit_pairs, suit_set, rank_pairs, rank_set, run_length(ranks)


class Mismatch(sc.TrickGame):
    """Four players, 52 cards, and any card may be played at any time. Scores are penalties: low is good.

    A matching (the book says "match") is two or more cards of a suit, two or more of a rank, or a run of three or four
    ranks in any suits and any order. In a run the Ace is high or low.

    **Reading**: K-A-2 is no run.

    A trick with no matching goes to its highest card, and costs the face value of its lowest; the Ace is high for both.
    Any other trick goes to the last player whose card, when played, repeated a suit or a rank or stood in a run with
    the cards already there. It costs the sum of its matchings: 10 for two of a suit, `rank_pair` for two of a rank,
    30 for three of a suit or rank or a run of three, and 40 for four. The taker leads next.

    **Reading**: a matching counts once, at its full size, and not again as the smaller ones inside it.

    **Reading**: 5-6-7-7 holds one run, unless `double_runs` counts two, as in cribbage.

    A match ends after the deal in which a total reaches `target`, or, if `match_deals` is above 0, after exactly that
    many deals. The lowest total wins.
    """

    name = "mismatch"
    title = "Mismatch"
    credit = "David Parlett"
    low_wins = True

    rank_pair: int = sc.option(10, "for two of a rank: 10 in the book, 20 on Parlett's site")
    double_runs: bool = sc.option(False, "5-6-7-7 counts as two runs")
    target: int = sc.target(200)
    match_deals: int = sc.option(0, "above 0: play exactly this many deals, whatever the totals", only="match")

    matched: bool = sc.field()  # whether the trick holds a matching
    clean_costs: int = sc.field()  # the penalties of tricks with no matching, as a set
    penalties: list[int] = sc.by_seat()
    clean_tricks: int = sc.field(fact="tricks with no matching")
    clean_cost: int = sc.field(fact="their penalties together")
    clean_lowest: int = sc.field(fact="the least penalty of one of them, or 0")
    clean_highest: int = sc.field(fact="the greatest penalty of one of them, or 0")
    suit_pairs: int = sc.field(fact="matchings of two of a suit")
    rank_pairs: int = sc.field(fact="matchings of two of a rank")
    suit_sets: int = sc.field(fact="matchings of three or four of a suit")
    rank_sets: int = sc.field(fact="matchings of three or four of a rank")
    runs: int = sc.field(fact="tricks with a run")

    measures = (
        sc.Measure("Matchings in a deal", "tricks with none", of="clean_tricks"),
        sc.Measure("Matchings in a deal", "two of a suit", of="suit_pairs"),
        sc.Measure("Matchings in a deal", "two of a rank", of="rank_pairs"),
        sc.Measure("Matchings in a deal", "three or four of a suit", of="suit_sets"),
        sc.Measure("Matchings in a deal", "three or four of a rank", of="rank_sets"),
        sc.Measure("Matchings in a deal", "runs", of="runs"),
        sc.Measure("Penalty", "for any trick", of="scores", per="tricks", unit="points"),
        sc.Measure("Penalty", "for a trick with no matching", of="clean_cost", per="clean_tricks", unit="points"),
    )

    def score_range(self) -> tuple[int, int]:
        run_with_pair = 30 + (60 if self.double_runs else 30) + self.rank_pair  # and three of a suit
        return 0, 13 * max(80, run_with_pair, 20 + 2 * self.rank_pair)

    def legal(self, hand: sc.Cards) -> sc.Moves:
        return hand

    def matches(self, card: sc.Cards) -> bool:
        """Says whether a card, played now, would repeat a suit or a rank, or stand in a run."""
        ranks = sc.ranks_of(self.trick)
        runs = run_makers(ranks) if self.laid > 1 else 0
        return bool(card & sc.suit_of(self.trick) or sc.ranks_of(card) & (ranks | runs))

    def beats(self, card: sc.Cards) -> bool:
        """The highest card wins until one matches, and from then on the last that matched."""
        return self.matches(card) or (not self.matched and sc.ranks_of(card) > sc.ranks_of(self.trick))

    def lay(self, card: sc.Cards) -> None:
        matched = self.laid > 0 and (self.matched or self.matches(card))
        super().lay(card)
        self.matched = matched

    def penalty(self) -> int:
        """Gives the penalty for the full trick."""
        if not self.matched:
            return sc.rank_of(sc.lowest(sc.ranks_of(self.trick)))
        suit_pairs, suit_set, rank_pairs, rank_set, run = matchings(self.trick)
        return 10 * (suit_pairs + suit_set + rank_set + run * self.runs_in(rank_pairs)) + self.rank_pair * rank_pairs

    def runs_in(self, rank_pairs: int) -> int:
        return 2 if self.double_runs and rank_pairs else 1

    def collect(self, seat: sc.Seat) -> None:
        cost = self.penalty()
        self.penalties[seat] += cost
        suit_pairs, suit_set, rank_pairs, rank_set, run = matchings(self.trick)
        self.suit_pairs += suit_pairs
        self.rank_pairs += rank_pairs
        self.suit_sets += suit_set > 0
        self.rank_sets += rank_set > 0
        self.runs += run > 0
        if not self.matched:
            self.clean_tricks += 1
            self.clean_cost += cost
            self.clean_costs |= 1 << cost

    def note_facts(self) -> None:
        if self.clean_costs:
            self.clean_lowest = sc.position(self.clean_costs)
            self.clean_highest = sc.position(sc.highest(self.clean_costs))

    def score(self, seat: sc.Seat) -> int:
        return self.penalties[seat]

    def match_over(self) -> bool:
        return self.deals >= self.match_deals if self.match_deals else super().match_over()


sc.hints(Mismatch, reveal=sc.reveal_nothing)


@sc.narrator(Mismatch, shows=())
class MismatchNarrator(sc.TrickNarrator[Mismatch]):
    def _matchings(self) -> list[str]:
        suit_pairs, suit_set, rank_pairs, rank_set, run = matchings(self.game.trick)
        found = ["two of a suit"] * suit_pairs + ["two of a rank"] * rank_pairs
        if suit_set:
            found.append(f"{suit_set} of a suit")
        if rank_set:
            found.append(f"{rank_set} of a rank")
        if run:
            found += [f"a run of {run}"] * self.game.runs_in(rank_pairs)
        return found

    def trick(self) -> str:
        found = self._matchings()
        reason = f"matched last ({', '.join(found)})" if found else "is highest, with no matching"
        return f"{sc.card_name(self.game.top)} {reason}; penalty {self.game.penalty()}"

    def score(self, seat: sc.Seat) -> str:
        return f"the penalties of its tricks ({self.game.tricks[seat]})"
