// Random sequences of DOM changes, for property tests.
import fc from "fast-check";

const KINDS =
  "add add add text move move move remove stash unstash attr attr edit split content html normalize shadow frame reverse wrap comment svg flood".split(
    " ",
  );
export const step = fc.record({
  kind: fc.constantFrom(...KINDS),
  a: fc.nat(1e6),
  b: fc.nat(1e6),
  text: fc.string({ unit: "binary", maxLength: 6 }),
  pause: fc.constantFrom("none", "none", "none", "microtask", "task", "flush"),
});

/** Runs in the page. Detached nodes are changed too, and may come back. */
export async function perform(steps) {
  window.stash ??= [];
  const TAGS = ["div", "p", "span", "table", "tr", "a", "form", "x-y", "b", "select", "option"];
  for (const { kind, a, b, text, pause } of steps) {
    const nodes = [];
    const collect = (node) => {
      nodes.push(node);
      if (node.className === "flood" && a % 4) return;
      const inner = node.root ?? node.contentDocument?.body;
      for (const child of [...(inner ? [inner] : []), ...node.childNodes]) collect(child);
    };
    for (const top of [document.body, ...window.stash]) collect(top);
    const parents = nodes.filter((node) => [1, 11].includes(node.nodeType) && node.localName !== "iframe");
    const movable = nodes.filter((node) => node.parentNode && node.localName !== "body");
    const [parent, node] = [parents[a % parents.length], movable[b % movable.length]];
    const place = (child) =>
      parent.insertBefore(child, parent.childNodes[b % (parent.childNodes.length + 1)] ?? null);
    const make = (tag = TAGS[b % TAGS.length]) => document.createElement(tag);
    const actions = {
      add: () => place(make()).append(text, make("i")),
      text: () => place(new Text(text)),
      comment: () => place(new Comment(text)),
      svg: () => place(document.createElementNS("http://www.w3.org/2000/svg", "g")),
      move: () => place(node),
      remove: () => node.remove(),
      stash: () => window.stash.push(node.parentNode.removeChild(node)),
      unstash: () => place(window.stash.pop()),
      attr: () =>
        b % 3 ? parent.setAttribute(`data-${b % 2}`, text) : parent.removeAttribute(`data-${b % 2}`),
      edit: () => node.appendData(text),
      split: () => node.splitText(1),
      content: () => parent !== document.body && Object.assign(parent, { textContent: text }),
      html: () => parent.insertAdjacentHTML("afterbegin", "<u>a<s>b</s>c</u>d"),
      normalize: () => parent.normalize(),
      shadow: () => Object.assign(parent, { root: parent.attachShadow({ mode: b % 2 ? "open" : "closed" }) }),
      frame: () => place(make("iframe")),
      reverse: () => parent.append(...[...parent.childNodes].reverse()),
      wrap: () => node.parentNode.insertBefore(make(), node).append(node),
      // More than one slice, so that later changes meet a tree that is half sent.
      flood: () =>
        b % 4 ||
        place(Object.assign(make("div"), { className: "flood", innerHTML: "<p><b>x</b>y</p>".repeat(1200) })),
    };
    try {
      if (kind !== "shadow" || parent.localName !== "body") actions[kind]();
    } catch (error) {
      // The DOM refuses some random changes, such as moving a node into itself.
      if (!/Hierarchy|NotSupported|IndexSize|TypeError/.test(error.name)) throw error;
    }
    if (pause === "microtask") await Promise.resolve();
    if (pause === "task" || pause === "flush")
      await new Promise((next) => setTimeout(next, pause === "flush" ? 22 : 0));
  }
}
