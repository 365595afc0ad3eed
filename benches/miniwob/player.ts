// All that a solver gets: some of our tools, and their snapshot taken apart.
import type { Agent } from "../../tests/e2e/harness";

const TOOLS = new Set(
  `get_page_snapshot get_dom_snapshot get_text wait_for click hover drag drag_drop type_text fill_form
  select_option check_box focus press_key select_text_range`.split(/\s+/),
);
/** No CSS or XPath, which would bring in knowledge of a page's source. */
const SEEN = /^(e\d+|text=.+)$/s;
/** Ends a solver that waits for what never comes. */
const MAX_CALLS = 100;

export interface Control {
  ref: string;
  role: string;
  name: string;
  /** Its whole description, with flags and hint. */
  about: string;
  /** The snapshot from its end on. */
  after: string;
  /** The snapshot up to its start. */
  before: string;
}

export class View {
  readonly controls: Control[];

  constructor(readonly text: string) {
    this.controls = [...text.matchAll(/`(e\d+): ((\w+)(?: ("(?:\\.|[^"])*"))?[^`]*)`/g)].map(
      ({ 0: whole, 1: ref, 2: about, 3: role, 4: name = '""', index }) => ({
        ref,
        role,
        name: JSON.parse(name),
        about,
        before: text.slice(0, index),
        after: text.slice(index + whole.length),
      }),
    );
  }

  /** The lines of the main content. The first is the task's instruction. */
  get lines(): string[] {
    return this.text.split("## Main Content\n")[1].split("\n");
  }

  /** The groups of `pattern` in the instruction. */
  asked(pattern: RegExp): string[] {
    const found = pattern.exec(this.lines[0]);
    if (!found) throw new Error(`The instruction does not match ${pattern}.`);
    return found.slice(1);
  }

  /** A string is a role and a name, as in `button "OK"`, or a role alone. */
  all(wanted: string | RegExp): Control[] {
    return this.controls.filter(({ about }) =>
      typeof wanted === "string" ? `${about} `.startsWith(`${wanted} `) : wanted.test(about),
    );
  }

  ref(wanted: string | RegExp): string {
    const [control] = this.all(wanted);
    if (!control) throw new Error(`The snapshot has no ${wanted}.`);
    return control.ref;
  }
}

export class Player {
  readonly #agent: Agent;
  /** The calls so far, and the last snapshot, to explain a failure. */
  readonly calls: string[] = [];
  seen = "";

  constructor(agent: Agent) {
    this.#agent = agent;
  }

  async call(tool: string, args = {}) {
    if (!TOOLS.has(tool)) throw new Error(`A solver may not call ${tool}.`);
    if (this.calls.length >= MAX_CALLS) throw new Error(`No end after ${MAX_CALLS} calls.`);
    const written = JSON.stringify(args, (key, value) => {
      if (/selector$/i.test(key) && !SEEN.test(value)) throw new Error(`“${value}” is no ref or text.`);
      return value;
    });
    this.calls.push(`${tool} ${written}`);
    return this.#agent.call(tool, args);
  }

  async look(): Promise<View> {
    this.seen = (await this.call("get_page_snapshot")).snapshot;
    return new View(this.seen);
  }

  click(selector: string) {
    return this.call("click", { selector });
  }

  type(selector: string, text: string) {
    return this.call("type_text", { selector, text });
  }

  /** The middle and size of an element that has a ref. */
  async box(ref: string): Promise<Record<"x" | "y" | "width" | "height", number>> {
    const { structuredDOM } = await this.call("get_dom_snapshot", { selector: ref });
    const { x, y, width, height } = structuredDOM.elements[0].position;
    return { x: x + width / 2, y: y + height / 2, width, height };
  }
}

/** Plays one episode. `view` is its first snapshot. */
export type Solver = (player: Player, view: View) => Promise<unknown>;

export const SUBMIT = 'button "Submit"';
export const QUOTED = /"(.*)"/;
