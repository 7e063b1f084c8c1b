// The server's game, and what the page adds to it: which ply is shown, and which side is at the bottom.

export class View {
  state = null;
  ply = 0;
  bottom = 0;
  isReviewing = false;

  get scene() {
    return this.state.scene;
  }

  // Differs for each game that is started or loaded.
  get game() {
    return `${this.state.server}/${this.state.game}`;
  }

  get latest() {
    return this.state.steps.length - 1;
  }

  get isLatest() {
    return this.ply === this.latest;
  }

  get step() {
    return this.state.steps[this.ply];
  }

  get isOver() {
    return this.isLatest && Boolean(this.state.outcome);
  }

  isPerson(side) {
    return this.state.seats[side].choice.player === null;
  }

  // Takes the server's next state. Returns whether the game in view went on.
  receive(next) {
    const game = [next.server, next.game, ...next.seats.map((seat) => seat.choice.player)].join("/");
    const isNewGame = !this.state || game !== sessionStorage.game;
    const follows = isNewGame || this.isLatest || next.steps.length <= this.ply;
    const wentOn = !isNewGame && follows && next.steps.length > this.state.steps.length;
    this.state = next;
    if (follows) this.ply = this.latest;
    if (game !== sessionStorage.game) Object.assign(sessionStorage, { game, bottom: Number(this.isPerson(1) && !this.isPerson(0)) });
    this.bottom = Number(sessionStorage.bottom);
    return wentOn;
  }

  flip() {
    sessionStorage.bottom = this.bottom = 1 - this.bottom;
  }
}
