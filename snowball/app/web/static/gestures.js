// Tells the mover of clicks, taps, drags and keys on the board. Nothing happens until a press ends, since a
// finger that comes down may be about to scroll.

const DRAG_PIXELS = 8;

export function listen(board, mover) {
  const { root, pieces } = board;
  let press = null;

  const release = () => {
    press = null;
    root.classList.remove("dragging");
    pieces.settle();
  };

  root.onpointerdown = (event) => {
    if (!event.isPrimary) return;
    release();
    if (event.button !== 0) return mover.cancel();
    press = { place: board.placeAt(event), x: event.clientX, y: event.clientY, hasMoved: false, isDrag: false, isRepeat: false };
    root.setPointerCapture(event.pointerId);
  };

  root.onpointermove = (event) => {
    if (!event.isPrimary) return;
    if (event.pointerType === "mouse") mover.hover(board.placeAt(event));
    if (!press) return;
    if (!press.hasMoved && Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS) {
      board.zoom(null);
      Object.assign(press, { hasMoved: true, isDrag: mover.lift(press.place) });
    }
    if (!press.isDrag) return;
    if (mover.carried !== press.place) return release();
    root.classList.add("dragging");
    pieces.drag(press.place, event);
  };

  root.onpointerup = (event) => {
    if (!press || !event.isPrimary) return;
    const { place: from, hasMoved, isDrag, isRepeat } = press;
    const to = board.placeAt(event);
    release();
    if (isDrag) {
      if (to !== from) mover.drop(to);
    } else if (hasMoved && to !== from) mover.refuseDrag(from);
    else if (!isRepeat && !board.zoom(event.pointerType === "touch" && mover.draft.next.length ? event : null)) mover.pick(from);
  };

  root.onpointercancel = release;
  root.onpointerleave = () => mover.hover(null);
  // The focus goes to the board as a whole, so that the arrow keys still step through the game.
  root.onmousedown = (event) => {
    event.preventDefault();
    if (press) press.isRepeat = event.detail > 1; // a double click counts once
    root.focus({ preventScroll: true });
  };
  // A click with no count of presses comes from the keyboard or a screen reader.
  root.onclick = ({ detail, target }) => {
    if (detail === 0 && target.dataset.place) mover.pick(target.dataset.place);
  };
}
