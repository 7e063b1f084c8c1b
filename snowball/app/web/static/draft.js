// A move that is being made: the clicks so far, and which of the server's legal moves still fit them.

const distinct = (items) => [...new Set(items)];
export const begins = (clicks, start) => start.every((place, at) => clicks[at] === place);
export const same = (clicks, others) => clicks.length === others.length && begins(clicks, others);

export class Draft {
  constructor(legal, clicks = []) {
    this.legal = legal;
    this.clicks = clicks;
    this.fitting = legal.filter((move) => begins(move.clicks, clicks));
    // The moves that need no more clicks, and the places that the others go on to.
    this.whole = this.fitting.filter((move) => move.clicks.length === clicks.length);
    this.next = distinct(this.fitting.flatMap((move) => move.clicks[clicks.length] ?? []));
    this.route = clicks.filter((place) => this.fitting[0].route.includes(place));
    this.isLifted = clicks.length > 0 && this.fitting[0].lifts;
  }

  with(clicks) {
    return new Draft(this.legal, clicks);
  }

  // The move, once the clicks leave no doubt.
  get move() {
    return this.clicks.length && this.fitting.length === 1 ? this.whole[0] : undefined;
  }

  // A piece is picked, and has gone nowhere yet.
  get isOnlyPicked() {
    return this.isLifted && this.clicks.length === 1;
  }

  get origins() {
    return this.clicks.length && !this.isOnlyPicked ? [] : distinct(this.legal.flatMap((move) => (move.lifts ? move.clicks[0] : [])));
  }

  // The landings after the next one.
  get later() {
    return distinct(this.isLifted ? this.fitting.flatMap((move) => move.route.slice(this.route.length + 1)) : []);
  }

  // Each way for the piece to reach a later landing, as clicks.
  waysTo(place) {
    if (!this.later.includes(place)) return [];
    const ways = this.fitting.map(({ clicks }) => clicks.slice(0, clicks.indexOf(place, this.clicks.length) + 1));
    return ways.filter((way, at) => way.length && ways.findIndex((other) => same(way, other)) === at);
  }

  // The pieces as they stand now. `shade` is for one that is put down.
  pieces(drawn, shade) {
    const now = { ...drawn };
    if (this.isLifted) delete now[this.route[0]];
    if (this.route.length) now[this.route.at(-1)] = this.isLifted ? drawn[this.route[0]] : shade;
    return now;
  }

  get marks() {
    const { origins, route, fitting } = this;
    const jumps = fitting.length > 0 && fitting.every((move) => move.jumped.some(Boolean));
    const removable = this.next.filter((place) => fitting.some((move) => move.clicks[this.clicks.length] === place && move.taken.includes(place)));
    const targets = this.next.filter((place) => !removable.includes(place) && (this.isLifted || !origins.includes(place)));
    return {
      movable: origins,
      forced: this.legal.every((move) => move.jumped.some(Boolean)) ? origins : [],
      selected: route.slice(-1),
      trail: route.slice(0, -1),
      target: targets,
      jump: jumps ? targets : [],
      removable,
      later: this.later.filter((place) => !targets.includes(place)),
      taken: route.length ? [...fitting[0].jumped.slice(0, route.length - 1), ...this.clicks.filter((place) => !route.includes(place))] : [],
    };
  }
}
