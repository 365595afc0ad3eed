// Solvers of the tasks that drag.
import { type Player, type Solver, SUBMIT } from "./player";

const dragOnto = (player: Player, sourceSelector: string, targetSelector: string) =>
  player.call("drag_drop", { sourceSelector, targetSelector });

/** The index that words such as "up by one" or "to the 2nd position" mean, in `count` items. */
function placeOf(words: string, from: number, count: number, columns: number): number {
  const step = { up: -columns, down: columns, left: -1, right: 1 }[words.split(" ")[0]];
  if (step) return from + step;
  const nth = /\d/.exec(words);
  if (nth) return Number(nth[0]) - 1;
  const along = (first: string, last: string, size: number) =>
    words.includes(first) ? 0 : words.includes(last) ? size - 1 : (size - 1) / 2;
  return along("top", "bottom", count / columns) * columns + along("left", "right", columns);
}

function moveOf(view, columns: number) {
  const [name, words] = view.asked(/Drag (.*?) ((?:to|up|down|left|right) .*)/);
  const items = view.all("draggable");
  const from = items.findIndex((item) => item.name === name);
  return { items, from, to: placeOf(words, from, items.length, columns) };
}

export const DRAGS: Record<string, Solver> = {
  async "drag-box"(player, view) {
    await dragOnto(player, view.ref('draggable "s"'), view.ref('draggable "L"'));
    await player.click(view.ref(SUBMIT));
  },
  "drag-items"(player, view) {
    const { items, from, to } = moveOf(view, 1);
    return dragOnto(player, items[from].ref, items[to].ref);
  },
  async "drag-items-grid"(player, view) {
    const { items, from, to } = moveOf(view, 3);
    // A move to the right lands after the item under the pointer, even on the way up.
    const isBackAndRight = to < from && to % 3 > from % 3;
    const [start, end] = [
      await player.box(items[from].ref),
      await player.box(items[isBackAndRight ? to - 1 : to].ref),
    ];
    await player.call("drag", {
      startX: start.x,
      startY: start.y,
      endX: end.x + (Math.sign((to % 3) - (from % 3)) * end.width) / 4,
      endY: end.y + (Math.sign(end.y - start.y) * end.height) / 4,
      steps: 1,
    });
  },
  async "drag-sort-numbers"(player, view) {
    const sorted = view.all("draggable").sort((a, b) => Number(a.name) - Number(b.name));
    for (const [index, { ref }] of sorted.entries()) {
      const there = (await player.look()).all("draggable")[index].ref;
      if (there !== ref) await dragOnto(player, ref, there);
    }
    await player.click(view.ref(SUBMIT));
  },
  async "use-slider"(player, view) {
    const [wanted, handle] = [Number(view.asked(/(-?\d+)/)), view.ref("draggable")];
    const value = async () => Number(/-?\d+/.exec((await player.look()).all("draggable")[0].after));
    const endAt = async (key) => {
      await player.call("press_key", { key });
      return { ...(await player.box(handle)), value: await value() };
    };
    await player.call("focus", { selector: handle });
    const [low, high] = [await endAt("Home"), await endAt("End")];
    const at = (axis) =>
      low[axis] + ((high[axis] - low[axis]) * (wanted - low.value)) / (high.value - low.value);
    await player.call("drag", { startX: high.x, startY: high.y, endX: at("x"), endY: at("y") });
    // A slider may have more steps than pixels.
    for (let now = await value(); now !== wanted; now = await value())
      await player.call("press_key", { key: now < wanted ? "ArrowUp" : "ArrowDown" });
    await player.click(view.ref(SUBMIT));
  },
};
