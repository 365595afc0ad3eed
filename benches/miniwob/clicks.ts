// Solvers of the tasks that are about finding something and clicking it.
import { QUOTED, type Solver, SUBMIT } from "./player";

const clickQuoted =
  (role: string): Solver =>
  (player, view) =>
    player.click(view.ref(`${role} "${view.asked(QUOTED)}"`));

const tickListed: Solver = async (player, view) => {
  const [list] = view.asked(/Select (.*) and click/);
  for (const name of list === "nothing" ? [] : list.split(", "))
    await player.call("check_box", { selector: view.ref(new RegExp(`^(checkbox|radio) "${name}"`)) });
  await player.click(view.ref(SUBMIT));
};

const searchPanels: Solver = async (player, view) => {
  const link = `clickable "${view.asked(QUOTED)}"`;
  for (const { ref } of view.all("tab")) {
    await player.click(ref);
    const [found] = (await player.look()).all(link);
    if (found) return player.click(found.ref);
  }
};

export const CLICKS: Record<string, Solver> = {
  "click-button": clickQuoted("button"),
  "click-link": clickQuoted("clickable"),
  async "click-button-sequence"(player, view) {
    for (const name of view.asked(/button (\w+), then click button (\w+)/))
      await player.click(view.ref(`button "${name}"`));
  },
  "click-checkboxes": tickListed,
  "click-checkboxes-large": tickListed,
  "click-option": tickListed,
  "click-dialog": (player, view) => player.click(view.ref('button "Close"')),
  "click-dialog-2"(player, view) {
    const [name] = view.asked(QUOTED);
    return player.click(view.ref(`button "${name === "x" ? "Close" : name}"`));
  },
  "click-tab": (player, view) => player.click(view.ref(new RegExp(`"${view.asked(/(Tab #\d)/)}"`))),
  "click-tab-2": searchPanels,
  async "click-collapsible"(player, view) {
    await player.click(view.ref(/Section/));
    await player.click(view.ref(SUBMIT));
  },
  "click-collapsible-2": searchPanels,
  async "click-menu"(player, view) {
    const path = view.asked(/Select (.*)/)[0].split(">");
    const item = async (name) => {
      await player.call("wait_for", { selector: `text="${name}"` });
      return (await player.look()).ref(`menuitem "${name}"`);
    };
    for (const name of path.slice(0, -1)) await player.call("hover", { selector: await item(name) });
    await player.click(await item(path.at(-1)));
  },
  "click-widget"(player, view) {
    const [kind] = view.asked(QUOTED);
    return player.click(
      view.ref({ text: /^textbox(?!.*\[multiline])/, textarea: /\[multiline]/ }[kind] ?? kind),
    );
  },
  async "navigate-tree"(player, first) {
    const [name] = first.asked(QUOTED);
    let view = first;
    while (!view.lines.slice(1).some((line) => line === name || line.includes(`"${name}"`))) {
      await player.click(view.ref(/expandable/i));
      view = await player.look();
    }
    await player.click(`text="${name}"`);
  },
  async "social-media"(player, view) {
    const [user, action] = view.asked(/user (\S+), click on the "(.*)"/);
    const isTheirs = ({ before }) => before.match(/@\S+/g).at(-1) === user;
    const icon = (name) => view.all(new RegExp(`hint:${name}`, "i")).find(isTheirs);
    if (icon(action)) return player.click(icon(action).ref);
    await player.click(icon("more").ref);
    // By its text alone, the instruction would match first.
    await player.click((await player.look()).ref(new RegExp(`"${action}`)));
  },
  async "email-inbox"(player, view) {
    const [sender, wish] = view.asked(/email by (\S+) and (.*)/);
    const icon = /the (trash|star) icon/.exec(wish)?.[1];
    const row = view.controls.find(({ after }) => after.trimStart().startsWith(`${sender}\n`));
    if (icon)
      return player.click(
        view.all(new RegExp(`hint:${icon}`)).find(({ before }) => before.length > row.before.length).ref,
      );
    await player.click(row.ref);
    const [, reply, receiver] = /text "(.*)"|email to (.*)\./.exec(wish);
    await player.click(`text="${reply ? "Reply" : "Forward"}"`);
    const form = await player.look();
    await player.type(form.ref("textbox"), reply ?? receiver);
    await player.click(form.ref(/hint:send/));
  },
  async "search-engine"(player, view) {
    const [query, place] = view.asked(/enter "(.*?)".* the (\d)/);
    await player.type(view.ref("textbox"), query);
    await player.click(view.ref('button "Search"'));
    let left = Number(place);
    for (;;) {
      const page = await player.look();
      const results = page.all(/^link "[a-z]/i);
      if (left <= results.length) return player.click(results[left - 1].ref);
      left -= results.length;
      await player.click(page.ref('link ">"'));
    }
  },
};
