"""A plugin for the tuner: each game, with bots that read their weights at run time, so that one compile serves all."""

import simcards.plugin as sc
from simcards.rulebook import (
    bugami_bots,
    collusion_bots,
    gooseberry_bots,
    hearts_bots,
    mismatch_bots,
    nogas_bots,
)


class OnTrial:
    """The `heroes` play by the `trial` weights, and the other seats by the `usual` ones. The tuner passes those beside
    the options. The `committed` weights give them their form."""

    def __init__(self, players, rules, in_match=False):
        super().__init__(players, rules, in_match)
        self.heroes = rules.get("heroes", 0)
        self.trial, self.usual = rules.get("trial", self.committed), rules.get("usual", self.committed)

    @property
    def weights(self):
        return self.trial if self.heroes >> self.turn & 1 else self.usual


class Bugami(OnTrial, bugami_bots.Bugami):
    name, committed = "bugami-on-trial", bugami_bots.WEIGHTS


class Collusion(OnTrial, collusion_bots.Collusion):
    name, committed = "collusion-on-trial", collusion_bots.KEEPING


class Gooseberry(OnTrial, gooseberry_bots.Gooseberry):
    name, committed = "gooseberry-on-trial", gooseberry_bots.WEIGHTS


class Hearts(OnTrial, hearts_bots.Hearts):
    name, committed = "hearts-on-trial", hearts_bots.WEIGHTS


class Mismatch(OnTrial, mismatch_bots.Mismatch):
    name, committed = "mismatch-on-trial", mismatch_bots.WEIGHTS


class Nogas(OnTrial, nogas_bots.Nogas):
    name, committed = "nogas-on-trial", nogas_bots.WEIGHTS


@sc.bot(Bugami, "heuristic")
def bugami(view, hand, legal):
    return bugami_bots.choose(view, hand, legal, view.weights)


@sc.bot(Collusion, "heuristic")
def collusion(view, hand, legal):
    return collusion_bots.choose(view, hand, legal, view.weights)


@sc.bot(Gooseberry, "heuristic")
def gooseberry(view, hand, legal):
    return gooseberry_bots.choose(view, hand, legal, view.weights)


@sc.bot(Hearts, "heuristic")
def hearts(view, hand, legal):
    return hearts_bots.choose(view, hand, legal, view.weights)


@sc.bot(Mismatch, "heuristic")
def mismatch(view, hand, legal):
    return mismatch_bots.choose(view, hand, legal, view.weights)


@sc.bot(Nogas, "heuristic")
def nogas(view, hand, legal):
    return nogas_bots.choose(view, hand, legal, view.weights)
