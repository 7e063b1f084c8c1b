// The dialog that picks the players and where a game starts.

import { getJson } from "./api.js";
import { byId, wireDialog } from "./dom.js";
import { Editor } from "./editor.js";
import { SIDES } from "./panels.js";

const USUAL = { seconds: 1, depth: 8, nodes: 100000 };

class SeatForm {
  #roster = null;
  #budget = {};

  constructor(side) {
    const root = byId("seat-form").content.firstElementChild.cloneNode(true);
    root.querySelector("legend span").textContent = side;
    root.querySelector(".piece").classList.add(side.toLowerCase());
    byId("seats").append(root);
    this.fields = root.elements;
    const { player, limit, amount } = this.fields;
    player.onchange = () => this.show(this.#roster, { player: this.#index });
    limit.onchange = () => this.#showBudget({ [limit.value]: USUAL[limit.value] });
    amount.oninput = () => (this.#budget = { [limit.value]: amount.valueAsNumber });
  }

  get choice() {
    const { generation } = this.fields;
    return { player: this.#index, generation: generation.value ? Number(generation.value) : null, budget: this.#budget };
  }

  show(roster, choice) {
    this.#roster = roster;
    const { player, generation, limit, amount } = this.fields;
    const offer = roster.players[choice.player];
    const saved = offer?.generations ?? [];
    player.replaceChildren(new Option("Person", ""), ...roster.players.map(({ name }, index) => new Option(name.replace(/^generations[\\/]/, ""), index)));
    player.value = choice.player ?? "";
    generation.replaceChildren();
    for (const number of saved.toReversed()) generation.add(new Option(number === saved.at(-1) ? `${number} (latest)` : number, number));
    generation.value = choice.generation ?? offer?.generation ?? saved.at(-1);
    this.#showBudget(choice.budget ?? offer?.budget ?? { seconds: USUAL.seconds });
    for (const [field, applies] of [[generation, saved.length], [limit, offer?.searches], [amount, offer?.searches]]) {
      field.disabled = field.parentElement.hidden = !applies;
    }
  }

  get #index() {
    return this.fields.player.value ? Number(this.fields.player.value) : null;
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

// Returns the function that opens the dialog.
export function setupDialog(send) {
  const dialog = byId("setup");
  const { from } = dialog.querySelector("form").elements;
  const seats = SIDES.map((side) => new SeatForm(side));
  let roster = null;

  const editor = new Editor(
    wireDialog(dialog, () => {
      const [black, white] = seats.map((seat) => seat.choice);
      const fen = from.value === "position" ? editor.fen : null;
      return send(from.value === "game" ? "seats" : "new", { black, white, fen });
    }),
  );
  const showEditor = () => {
    byId("editor").hidden = from.value !== "position";
    byId("editor").scrollIntoView({ block: "nearest" });
  };
  from.forEach((radio) => (radio.onchange = showEditor));
  byId("swap").onclick = () => {
    const choices = seats.map((seat) => seat.choice);
    seats.forEach((seat, side) => seat.show(roster, choices[1 - side]));
  };

  return async (state, ply, flipped) => {
    roster = await getJson("players");
    seats.forEach((seat, side) => seat.show(roster, state.seats[side].choice));
    editor.open(state.steps[ply], flipped);
    from.value = "start";
    showEditor();
    dialog.showModal();
  };
}
