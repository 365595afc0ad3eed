// Recording an agent's sessions, replaying them, and answering what a replay asks.
import { text as readText } from "node:stream/consumers";
import { expect } from "@playwright/test";

/** Lets a page report what was done to it, with `did(what)`. */
export const DID = `<script>did = (what) => fetch("/did", { method: "POST", body: what })</script>`;

/** Collects what the site's pages report with `did`. */
export function pageActions(site): string[] {
  const all = [];
  site.route("/did", async (request, response) => {
    all.push(await readText(request));
    response.end();
  });
  return all;
}

/** Makes the calls, ends the task, and returns its session's id. */
export async function record(agent, steps: [string, object?][]): Promise<string> {
  for (const [name, args] of steps) await agent.call(name, args);
  await agent.call("complete_task", { summary: "Done." });
  return (await agent.call("list_sessions", { limit: 1 })).sessions[0].id;
}

/** Waits until a session has ended, and returns it. */
export async function ended(agent, sessionId: string) {
  const detail = async () => (await agent.call("get_session_detail", { sessionId })).session;
  await expect.poll(detail, { intervals: [100], timeout: 30_000 }).toMatchObject({ final: true });
  return detail();
}

/** Replays a session as its owner, and returns the replay's own session. */
export async function replay(owner, agent, id: string) {
  const { replay } = await agent.call("get_session_replay", { sessionId: id });
  return ended(agent, await owner.service("history", "replay", id, replay.manifestHash));
}

/** The form of the approval that is waiting, in the window that shows it. */
export async function approvalForm(owner, name: string | RegExp) {
  const shown = async () => {
    for (const page of owner.context.pages().filter((page) => page.url().endsWith("/approve.html")))
      if (
        await page
          .getByRole("form", { name })
          .count()
          .catch(() => 0)
      )
        return page.getByRole("form", { name });
  };
  await expect.poll(shown, { intervals: [100] }).toBeTruthy();
  return shown();
}

/** Clicks a form's button without waiting for the click, which closes the window. */
export const answer = (form, name: string) =>
  form.getByRole("button", { name }).evaluate((button) => void setTimeout(() => button.click()));

/** Changes a stored session from one of the extension's pages. */
export function tamper(page, id: string) {
  return page.evaluate(async (id) => {
    const wait = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const database = await wait(indexedDB.open("history"));
    const store = database.transaction("history", "readwrite").objectStore("history");
    const kept = await wait(store.get(id));
    kept.session.steps[0].arguments.url += "?changed";
    await wait(store.put(kept, id));
    database.close();
  }, id);
}
