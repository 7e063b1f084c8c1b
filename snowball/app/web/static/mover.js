// Turns picked places into one of the legal moves that the server listed, or into the reason why not.

import { post } from "./api.js";
import { begins, Draft, same } from "./draft.js";

export class Mover {
  draft = new Draft([]);
  refusal = "";
  #step = null;
  #turn = "";
  #blamed = [];
  #values = [];
  #hovered = null;

  // `whyIdle` says why nobody may move now, and `onChange` hears when the draft or the refusal changes.
  constructor(board, { onMove, onChange, whyIdle }) {
    Object.assign(this, { board, onMove, onChange, whyIdle });
  }

  // Shows the step in view. `before` is the step that was shown, if `route` should be seen to lead from it.
  // A refusal lasts until anything changes, and a half-made move until the turn does.
  show({ game, ply, step, state, isLatest }, before = null, route = []) {
    const legal = isLatest ? state.legal : [];
    const [was, turn] = [this.#turn, [game, ply, step.fen, legal.length].join()];
    const wasMadeHere = this.draft.move && same(this.draft.route, route);
    [this.#step, this.#turn, this.refusal] = [step, turn, ""];
    this.#blamed = state.verdict?.[0] === ply ? step.move.route : [];
    if (turn === was) return this.#draw();
    this.draft = new Draft(legal);
    if (before && !wasMadeHere) this.board.pieces.draw(before.drawn);
    this.#draw(before && !wasMadeHere ? route : [], Boolean(before));
  }

  // The true values of the moves from the step in view, best first.
  showValues(values) {
    this.#values = values;
    this.#mark();
  }

  // Where the piece that is being moved stands.
  get carried() {
    return this.draft.isLifted && !this.draft.move ? this.draft.route.at(-1) : undefined;
  }

  hover(place) {
    if (place === this.#hovered) return;
    this.#hovered = place;
    this.#mark();
  }

  pick(clicked) {
    const { clicks, next, origins, route, move } = this.draft;
    const place = this.board.meant(clicked, next);
    if (move) return;
    if (!this.draft.legal.length) this.refuse(this.whyIdle());
    else if (next.includes(place)) this.#go([...clicks, place]);
    else if (place === route.at(-1)) this.cancel();
    else if (origins.includes(place)) this.#go([place]);
    else if (this.#step.drawn[place]?.startsWith(this.#shade)) this.#reach(place, true, this.#clicksIfPutBack);
    else this.#reach(place, true);
  }

  // Whether the piece on `place` can be dragged. If so, it is picked.
  lift(place) {
    if (place !== this.carried && this.draft.origins.includes(place)) this.#go([place]);
    return place === this.carried;
  }

  drop(place) {
    if (this.draft.next.includes(place)) this.#go([...this.draft.clicks, place], false);
    else if (this.carried) this.#reach(place, false);
  }

  // Nothing on `place` would be dragged.
  refuseDrag(place) {
    if (!this.draft.legal.length) this.refuse(this.whyIdle());
    else if (this.draft.next.includes(this.board.meant(place, this.draft.next))) this.refuse("Click there, without dragging.");
    else this.#explain(place, this.#clicksIfPutBack);
  }

  cancel() {
    const way = this.draft.isLifted ? this.draft.route.toReversed() : [];
    [this.draft, this.refusal] = [this.draft.with([]), ""];
    this.#draw(way, true);
    this.onChange();
  }

  refuse(reason) {
    this.refusal = reason;
    this.onChange();
  }

  get #shade() {
    return this.board.scene.shades[this.#step.turn];
  }

  // To reach for another piece is to put back one that has gone nowhere.
  get #clicksIfPutBack() {
    return this.draft.isOnlyPicked ? [] : this.draft.clicks;
  }

  #reach(place, lively, clicks = this.draft.clicks) {
    const ways = this.draft.waysTo(place);
    if (ways.length === 1) return this.#go(ways[0], lively);
    if (!ways.length) return this.#explain(place, clicks);
    const fork = ways[0].findIndex((_, at) => ways.some((way) => way[at] !== ways[0][at]));
    this.refuse(`More than one way leads to ${place}. Land first on ${[...new Set(ways.map((way) => way[fork]))].join(" or ")}.`);
  }

  async #explain(place, clicks) {
    if (place === null) return this.refuse("No piece can stand there.");
    const { draft } = this;
    const { reason } = await post("refusal", { fen: this.#step.fen, clicks, place }).catch((error) => ({ reason: error.message }));
    if (draft === this.draft) this.refuse(reason);
  }

  #go(clicks, lively = true) {
    const from = this.draft;
    [this.draft, this.refusal] = [from.with(clicks), ""];
    this.#draw(from.isLifted && begins(clicks, from.clicks) ? this.draft.route.slice(from.route.length - 1) : [], lively);
    if (this.draft.move) this.onMove(this.draft.move);
    this.onChange();
  }

  #draw(way = [], lively = false) {
    this.board.pieces.draw(this.draft.pieces(this.#step.drawn, this.#shade), way, lively);
    this.#mark();
  }

  #mark() {
    const [{ clicks, next, marks }, last] = [this.draft, this.#step.move];
    const worst = this.#values.filter((move) => begins(move.clicks, clicks)).reverse();
    const values = new Map(worst.map((move) => [move.clicks[clicks.length], move.value]));
    const emptied = last?.clicks.filter((place) => last.taken.includes(place)) ?? [];
    const hovered = [this.board.meant(this.#hovered, next)];
    this.board.mark({ ...marks, last: last?.route ?? [], emptied, hovered, winning: this.#step.winning, blamed: this.#blamed }, values);
  }
}
