// Carries out the commands of `send.mjs` in the owner's browser, and tells what the autopilot does next.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { expect } from "@playwright/test";
import type { Owner } from "../../tests/e2e/harness/owner";
import { type App, startApp } from "../mirror/apps";
import { startGridApp } from "../tasks/grid-app";
import { type Endpoint, parseReply } from "./endpoint";
import { POLL_MS } from "./folder.mjs";
import type { WordedTask } from "./tasks";

const MAX_WAIT_MS = 120_000;

export class Session {
  /** One line for each run that has ended, by the run's id. */
  readonly outcomes = new Map<string, string>();
  #app: (App & { name: string }) | undefined;
  /** The listed task that the chat began with. */
  #task: WordedTask | undefined;

  constructor(
    private readonly owner: Owner,
    private readonly endpoint: Endpoint,
    private readonly tasks: WordedTask[],
    /** How approvals are answered: `ask` leaves them to the commands. */
    private readonly approvals: string,
  ) {}

  /** Runs a command, and returns what to print. */
  async run([command, ...words]: string[]): Promise<string> {
    const text = words.join(" ");
    if (command === "list")
      return [
        ...this.tasks.map(({ app, name }, at) => `${at + 1}. ${app}: ${name}`),
        ...this.outcomes.values(),
      ].join("\n");
    if (command === "tools") return this.endpoint.describeSetup(words);
    if (command === "open") return this.#open(text);
    if (command === "start") await this.#start(text);
    else if (command === "say") await this.#say(text);
    else if (command === "reply" || command === "cut")
      this.endpoint.reply(parseReply(words, command === "cut"));
    else if (command === "approve" || command === "refuse") await this.#answer(command === "approve");
    else if (command === "answer") await this.#answer(text);
    else if (command === "stop") await this.owner.service("autopilot", "stop");
    else if (command !== "wait") throw new Error(`There is no command "${command}".`);
    return this.#nextEvent();
  }

  async close(): Promise<void> {
    await this.#app?.close();
    this.#app = undefined;
  }

  /** Begins a new chat on an app's first page. One app runs at a time, and keeps its data until another opens. */
  async #open(name: string): Promise<string> {
    const names = [...new Set(this.tasks.map(({ app }) => app))];
    if (!names.includes(name)) throw new Error(`The apps are ${names.join(", ")}.`);
    await this.owner.service("tasks", "newChat");
    this.#task = undefined;
    const { context } = this.owner;
    const oldTabs = context.pages().filter((page) => page.url().startsWith("http"));
    const tab = await this.owner.open("about:blank");
    for (const old of oldTabs) await old.close();
    if (this.#app?.name !== name) {
      await this.close();
      this.#app = { ...(name === "ag-grid" ? await startGridApp() : await startApp(name)), name };
    }
    await context.clearCookies();
    await this.#app.enter(tab);
    return `${name} is open at ${tab.url()}`;
  }

  async #start(number: string): Promise<void> {
    const task = this.tasks[Number(number) - 1];
    if (!task) throw new Error(`The tasks are numbered from 1 to ${this.tasks.length}.`);
    await this.#open(task.app);
    this.#task = task;
    await this.#say(task.text);
  }

  async #say(text: string): Promise<void> {
    const [request, cards] = [this.endpoint.open, await this.#cards()];
    await this.owner.service("tasks", "send", randomUUID(), text, "panel");
    // A steering message ends the open request or card, which must not be shown again.
    await expect.poll(() => request !== undefined && this.endpoint.open === request).toBe(false);
    for (const card of cards) await expect.poll(() => this.#cards()).not.toContainEqual(card);
  }

  #cards() {
    return this.owner.service("approvals", "list");
  }

  async #answer(answer: boolean | string): Promise<void> {
    const [card] = await this.#cards();
    if (!card) throw new Error("No card is open.");
    await this.owner.service("approvals", "answer", card.id, answer);
  }

  /** Waits for the next request, card or end of the run, and describes it after any cards that were answered. */
  async #nextEvent(): Promise<string> {
    const lines: string[] = [];
    for (const deadline = Date.now() + MAX_WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const { latest } = await this.owner.service("tasks", "board");
      if (latest?.status !== "running") return [...lines, await this.#describeEnd(latest)].join("\n");
      if (this.endpoint.open) return [...lines, this.endpoint.open.text].join("\n");
      const [card] = await this.#cards();
      if (!card) continue;
      lines.push(`=== Card (${card.kind}): ${card.title}`, card.detail, ...(card.choices ?? []));
      if (card.kind !== "approve" || this.approvals === "ask")
        return [...lines, card.kind === "question" ? "Send: answer TEXT" : "Send: approve, or refuse"].join(
          "\n",
        );
      await this.#answer(this.approvals === "approve");
      lines.push(`Answered: ${this.approvals}`);
    }
    return [...lines, "The run is still busy. Send: wait"].join("\n");
  }

  async #describeEnd(run): Promise<string> {
    if (!run) return "No task has run.";
    if (!this.outcomes.has(run.id)) {
      const figures = `${run.status}, ${run.stepCount} steps, ${run.tokens} tokens`;
      const isListed = this.#task?.text.trim() === run.text;
      const name = isListed ? this.#task.name : run.text.slice(0, 60);
      const check = isListed ? await this.#check(run.result) : "It has no check.";
      this.outcomes.set(run.id, `${name}: ${figures}. ${check}`);
    }
    return `=== ${this.outcomes.get(run.id)}\n${run.result}`;
  }

  /** Checks the chat's listed task in the app's own data. */
  async #check(result: string): Promise<string> {
    const answer = Number(result.match(/\d+/)?.[0]);
    const subject = `The check of "${this.#task.name}"`;
    try {
      await expect(() => this.#task.check(this.#app, answer)).toPass({ timeout: 5000 });
      return `${subject} passed.`;
    } catch (error) {
      return `${subject} FAILED: ${stripVTControlCharacters(error.message).slice(0, 600)}`;
    }
  }
}
