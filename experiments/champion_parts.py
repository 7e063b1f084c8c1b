"""What a champion's evolved search settings are worth."""

import argparse

from search_ideas import random_book

import snowball

TUNED_NODES = snowball.Recipe.load("search").search.nodes
# Enough for thousands of different openings.
OPENING_PLIES = {"checkers": 5, "morris": 5}


def play(title, a, b, nodes, games, threads):
    book = random_book(a.game, games, OPENING_PLIES[a.game.name])
    result = snowball.match(a, b, nodes=nodes, book=book, threads=threads)
    score = "{:.1%} ({:.1%} to {:.1%})".format(result.score, *result.interval)
    elo = "{:+.0f} ({:+.0f} to {:+.0f})".format(result.elo, *result.elo_interval)
    print(f"{title}, {nodes:,} nodes, {result.games:,} games: {score}, Elo {elo}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="checkers", choices=OPENING_PLIES)
    parser.add_argument("--games", type=int, default=4000, help="halved for each of the longer matches")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    champion, games = snowball.load_player("champion", game=options.game), options.games
    plain = champion.with_search(None)
    play("evolved settings", champion, plain, TUNED_NODES, games, options.threads)
    play("evolved settings", champion, plain, 10 * TUNED_NODES, games // 2, options.threads)


if __name__ == "__main__":
    main()
