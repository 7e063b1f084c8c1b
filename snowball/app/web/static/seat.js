// The part of the New game dialog that picks one side's player.

import { byId } from "./dom.js";
import { token } from "./sides.js";
import { shortName } from "./words.js";

const USUAL = { seconds: 1, depth: 8, nodes: 100000 };
const LONG_NAME = 22;

export class SeatForm {
  #roster = null;
  #budget = {};
  #isEdited = false;

  constructor(side, shade) {
    const root = byId("seat-form").content.firstElementChild.cloneNode(true);
    root.querySelector("legend").append(token(shade), side);
    byId("seats").append(root);
    this.fields = root.elements;
    const { player, limit, amount } = this.fields;
    player.onchange = () => this.#showOffer({ budget: this.#keptBudget });
    limit.onchange = () => {
      this.#showBudget({ [limit.value]: USUAL[limit.value] });
      this.#isEdited = true;
    };
    amount.oninput = () => ([this.#budget, this.#isEdited] = [{ [limit.value]: amount.valueAsNumber }, true]);
  }

  // The name goes too, in case the server has started again with another list.
  get choice() {
    const { player, generation } = this.fields;
    if (!this.#offer) return { player: null };
    const budget = this.#offer.searches ? this.#budget : {};
    return { player: Number(player.value), name: this.#offer.name, generation: generation.value ? Number(generation.value) : null, budget };
  }

  show(roster, choice) {
    const { player } = this.fields;
    [this.#roster, this.#isEdited] = [roster, false];
    player.replaceChildren(new Option("Person", ""), ...roster.players.map(({ name }, index) => new Option(shortName(name), index)));
    const index = choice.name ? roster.players.findIndex(({ name }) => name === choice.name) : choice.player;
    player.selectedIndex = 1 + (index ?? -1);
    this.#showOffer(choice);
  }

  get #offer() {
    return this.#roster.players[this.fields.player.value];
  }

  // The limit stays as the player changes, unless it is untouched and the new one came with its own.
  get #keptBudget() {
    const hasOwn = this.#offer && JSON.stringify(this.#offer.budget) !== JSON.stringify(this.#roster.usual);
    return hasOwn && !this.#isEdited ? this.#offer.budget : this.#budget;
  }

  #showOffer(choice) {
    const { generation, limit, amount, whole } = this.fields;
    const offer = this.#offer;
    const saved = offer?.generations ?? [];
    const name = shortName(offer?.name ?? "");
    whole.value = name.length > LONG_NAME ? name : "";
    generation.replaceChildren();
    for (const number of saved.toReversed()) generation.add(new Option(number === saved.at(-1) ? `${number} (latest)` : number, number));
    generation.value = choice.generation ?? offer?.generation ?? saved.at(-1);
    this.#showBudget(Object.keys(choice.budget ?? {}).length ? choice.budget : this.#roster.usual);
    for (const [field, applies] of [[generation, saved.length], [limit, offer?.searches], [amount, offer?.searches]]) {
      field.disabled = field.parentElement.hidden = !applies;
    }
  }

  // A budget of several limits, from the command line, stays whole until it is edited.
  #showBudget(budget) {
    const [name, value] = Object.entries(budget)[0];
    const range = name === "seconds" ? { min: 0.001, step: "any" } : { min: 1, step: 1 };
    this.#budget = budget;
    this.fields.limit.value = name;
    Object.assign(this.fields.amount, range, { max: this.#roster.most[name], value });
  }
}
