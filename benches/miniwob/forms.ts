// Solvers of the tasks with fields, lists, date pickers and autocomplete.
import { type Player, QUOTED, type Solver, SUBMIT, type View } from "./player";

/** Types what `answer` gives into the last field of one line, and submits. */
const answering =
  (answer: (view: View, player: Player) => string | Promise<string>): Solver =>
  async (player, view) => {
    await player.type(
      view.all(/^(textbox|date|time)(?!.*\[multiline])/).at(-1).ref,
      await answer(view, player),
    );
    await player.click(view.ref(SUBMIT));
  };

/** Fills the fields in order, and presses the last control that can be pressed. */
async function fillAll(player: Player, view: View, values: string[]): Promise<void> {
  const fields = view.all("textbox").map(({ ref }, index) => ({ selector: ref, value: values[index] }));
  await player.call("fill_form", { fields });
  await player.click(view.all(/^(button|clickable)/).at(-1).ref);
}

const pickListed: Solver = async (player, view) => {
  const [list] = view.asked(/Select (.*) from the/);
  const [{ ref, about }] = view.all(/options=/);
  // An option may itself hold a comma.
  for (const value of JSON.parse(about.split("options=")[1]))
    if (`, ${list}, `.includes(`, ${value}, `)) await player.call("select_option", { selector: ref, value });
  await player.click(view.ref(SUBMIT));
};

const areaOf = async (view: View, player: Player): Promise<string> =>
  (await player.call("get_text", { selector: view.ref(/\[multiline]/) })).value;

const LOGIN = /"(.*?)".*"(.*?)"/;
const DATE = /(\d+)\/(\d+)\/(\d+)/;

async function pickDate(player: Player, field: string, [month, day, year]: string[]): Promise<void> {
  await player.click(field);
  const wanted = new Date(Number(year), Number(month) - 1).getTime();
  for (;;) {
    const view = await player.look();
    const shown = Date.parse(`1 ${/^[A-Z][a-z]+ \d{4}$/m.exec(view.text)}`);
    if (shown === wanted) return player.click(view.ref(`link "${Number(day)}"`));
    await player.click(view.ref(shown > wanted ? /"Prev"/ : /"Next"/));
  }
}

/** Types `start`, and clicks the first suggestion that fits. */
async function complete(player: Player, field: string, start: string, fits: (name: string) => boolean) {
  const known = new Set((await player.look()).controls.map(({ ref }) => ref));
  await player.type(field, start);
  for (;;) {
    const { controls } = await player.look();
    const suggestion = controls.find(({ ref, name }) => !known.has(ref) && name && fits(name));
    if (suggestion) return player.click(suggestion.ref);
  }
}

export const FORMS: Record<string, Solver> = {
  "enter-text": answering((view) => view.asked(QUOTED)[0]),
  "enter-password": (player, view) => fillAll(player, view, [...view.asked(QUOTED), ...view.asked(QUOTED)]),
  "login-user": (player, view) => fillAll(player, view, view.asked(LOGIN)),
  async "login-user-popup"(player, view) {
    for (const [index, { ref }] of view.all("textbox").entries()) {
      await player.click(ref);
      const [cancel] = (await player.look()).all('button "Cancel"');
      if (cancel) await player.click(cancel.ref);
      await player.type(ref, view.asked(LOGIN)[index]);
    }
    await player.click(view.ref('button "OK"'));
  },
  "multi-orderings"(player, view) {
    const [Genre, Director, Year] = view.asked(/for (.*) movies directed by (.*) from year (\d+)/);
    const labels = view.all("textbox").map(({ before }) => /(\w+)\W*$/.exec(before)[1]);
    return fillAll(
      player,
      view,
      labels.map((label) => ({ Genre, Director, Year })[label]),
    );
  },
  "focus-text": (player, view) => player.call("focus", { selector: view.ref("textbox") }),
  "choose-list": pickListed,
  "click-scroll-list": pickListed,
  "copy-paste": answering(areaOf),
  "scroll-text": answering(async (view, player) => (await areaOf(view, player)).match(/\w+/g).at(-1)),
  "read-table": answering((view) => {
    const [key] = view.asked(/value of (.*) into/);
    return view.lines.find((line) => line.startsWith(`${key} | `)).split(" | ")[1];
  }),
  async "highlight-text"(player, view) {
    const text = view.lines.slice(1).find((line) => !line.includes("`"));
    await player.call("select_text_range", {
      selector: `text="${text}"`,
      startOffset: 0,
      endOffset: text.length,
    });
    await player.click(view.ref(SUBMIT));
  },
  async "use-spinner"(player, view) {
    const wanted = Number(view.asked(/(-?\d+)/));
    const arrow = view.ref(wanted > 0 ? /hint:.*up/ : /hint:.*down/);
    for (let step = 0; step < Math.abs(wanted); step++) await player.click(arrow);
    await player.click(view.ref(SUBMIT));
  },
};

export const DATES: Record<string, Solver> = {
  "enter-date": answering((view) => {
    const [month, day, year] = view.asked(DATE);
    return `${year}-${month}-${day}`;
  }),
  "enter-time": answering((view) => {
    const [hour, minute, half] = view.asked(/(\d+):(\d+)\s([AP])M/);
    return `${String((Number(hour) % 12) + (half === "P" ? 12 : 0)).padStart(2, "0")}:${minute}`;
  }),
  async "choose-date"(player, view) {
    await pickDate(player, view.ref("textbox"), view.asked(DATE));
    await player.click(view.ref(SUBMIT));
  },
};

export const AUTOCOMPLETE: Record<string, Solver> = {
  async "use-autocomplete"(player, view) {
    const [start, end = ""] = view.asked(/starts with "(.*?)"(?: and ends with "(.*?)")?/);
    await complete(
      player,
      view.ref("textbox"),
      start,
      (name) => name.startsWith(start) && name.endsWith(end),
    );
    await player.click(view.ref(SUBMIT));
  },
  async "book-flight"(player, view) {
    const [best, ...places] = view.asked(/the (\w+) one-way flight from: (.*) to: (.*) on /);
    const fields = view.all("textbox");
    for (const [index, place] of places.entries())
      await complete(player, fields[index].ref, place, (name) => name.includes(place));
    await pickDate(player, fields[2].ref, view.asked(DATE));
    await player.click(view.ref('button "Search"'));
    const costOf = ({ name, before }) => {
      const [, hours, minutes] = [...before.matchAll(/(\d+)h (\d+)m/g)].at(-1);
      return best === "cheapest" ? Number(name.split("$")[1]) : 60 * hours + Number(minutes);
    };
    const flights = (await player.look()).all(/Book flight/);
    await player.click(flights.sort((a, b) => costOf(a) - costOf(b))[0].ref);
  },
};
