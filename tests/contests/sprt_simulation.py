"""How often the SPRT errs. `python -m tests.contests.sprt_simulation` prints the manual's figures."""

import numpy as np

from snowball.contests.statistics import Sprt, expected_score

SCORES = np.linspace(0, 1, 5)


def chances(elo, level, lost, won):
    """Of each pair score, for this true lead: pairs are level, or score `lost` or `won`.

    `level` is cut to the most that the lead allows, and then all the others go one way.
    """
    lead = expected_score(elo) - 0.5
    decisive = max(1 - level, lead / (won - 0.5), lead / (lost - 0.5))
    wins = np.clip((lead + decisive * (0.5 - lost)) / (won - lost), 0, decisive)
    return (SCORES == 0.5) * (1 - decisive) + (won == SCORES) * wins + (lost == SCORES) * (decisive - wins)


def share_of_h1(test, chances, trials):
    """Play every trial to its verdict. Trials with the same counts so far move on together."""
    random, (low, high), accepted = np.random.default_rng(0), test.limits, 0
    base, kinds = 2**20, np.flatnonzero(chances)
    places = base ** np.arange(len(kinds))  # a state is the counts of up to three kinds, as one number
    states, sizes = np.zeros(1, np.int64), np.array([trials])
    while len(states):
        split = random.multinomial(sizes, chances[kinds])
        states, where = np.unique((states[:, None] + places)[split > 0], return_inverse=True)
        sizes = np.bincount(where, split[split > 0]).astype(np.int64)
        counts = np.zeros((5, len(states)))
        counts[kinds] = states // places[:, None] % base
        llr = test.llr(counts)
        accepted += sizes[llr >= high].sum()
        states, sizes = (column[(low < llr) & (llr < high)] for column in (states, sizes))
    return accepted / trials


def error_rates(test, level, lost, won, trials):
    under = [chances(elo, level, lost, won) for elo in (test.elo0, test.elo1)]
    return share_of_h1(test, under[0], trials), 1 - share_of_h1(test, under[1], trials)


if __name__ == "__main__":
    for test, levels in ((Sprt(), (0, 0.8, 0.9, 0.98)), (Sprt(0, 5), (0.98,))):
        for level in levels:
            for lost, won in ((0, 1), (0.25, 0.75), (0, 0.75), (0.25, 1)):
                alpha, beta = error_rates(test, level, lost, won, 20_000)
                print(f"{test.elo1:g} Elo, {level:.0%} level, else {lost} or {won}: {alpha:.1%}, {beta:.1%}")
