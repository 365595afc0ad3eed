// Reads and writes on a real Jupyter Server, from its own API document, with its login cookie and XSRF token.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect } from "../../tests/e2e/harness";
import { decide, importApi } from "../../tests/e2e/harness/capabilities";
import { freePort } from "../../tests/e2e/harness/server";
import { JUPYTER, jupyterProgram } from "./packages";

const test = base.extend({
  jupyter: async ({ browserName: _ }, use) => {
    const [home, port, token] = [mkdtempSync(join(tmpdir(), "fsb-jupyter-")), await freePort(), randomUUID()];
    const [root, origin] = [join(home, "files"), `http://127.0.0.1:${port}`];
    mkdirSync(join(root, "notes"), { recursive: true });
    writeFileSync(join(root, "notes", "héllo 1.txt"), "From the disk");
    const args = ["--no-browser", "--allow-root", "--ip=127.0.0.1", `--port=${port}`, "--port-retries=0"];
    const env = { PATH: process.env.PATH, HOME: home, JUPYTER_TOKEN: token };
    const server = spawn(jupyterProgram(), args, { cwd: root, env, stdio: "ignore" });
    const exited = once(server, "exit");
    try {
      await expect(() => fetch(`${origin}/api`)).toPass({ timeout: 60_000 });
      await use({ root, origin, token });
    } finally {
      server.kill();
      await exited;
      rmSync(home, { recursive: true });
    }
  },
});

test(JUPYTER, async ({ owner, agent, jupyter: { root, origin, token } }) => {
  const tab = await owner.open(`${origin}/login`);
  await tab.locator("#password_input").fill(token);
  await Promise.all([tab.waitForURL(`${origin}/`), tab.locator("#password_input").press("Enter")]);
  const document = await tab.evaluate(async () => (await fetch("/api/spec.yaml")).text());
  const file = { name: "api.yaml", mimeType: "text/yaml", buffer: Buffer.from(document) };
  const options = await owner.options("capabilities");
  await importApi(options, file, origin, { cookie: "_xsrf", header: "X-XSRFToken" });
  console.log(await options.getByText(/^Imported \d+/).innerText());
  await expect(options.getByText("left out")).toBeHidden();
  await agent.call("navigate", { url: origin });

  const read = async (id, params) => {
    const { status, data } = await agent.call("invoke_capability", { slug: `jupyter-server.${id}`, params });
    console.log(`${id}: ${status}`);
    return data;
  };
  const write = async (id, params) => (await Promise.all([read(id, params), decide(owner, true)]))[0];
  const { results } = await agent.call("search_capabilities", { query: "save a file" });
  expect(results[0]).toMatchObject({
    slug: "jupyter-server.put-api-contents-path",
    readinessStatus: "pending",
  });

  expect((await read("get-api-status")).kernels).toBe(0);
  expect((await read("get-api-contents-path", { path: "" })).content).toMatchObject([{ name: "notes" }]);
  expect((await read("get-api-contents-path", { path: "notes/héllo 1.txt" })).content).toBe("From the disk");
  const [path, moved] = ["notes/a #1?.txt", "notes/b.txt"];
  const save = { path, body: { type: "file", format: "text", content: "From an agent" } };
  await write("put-api-contents-path", save);
  expect(readFileSync(join(root, path), "utf8")).toBe("From an agent");
  await write("patch-api-contents-path", { path, body: { path: moved } });
  expect([path, moved].map((one) => existsSync(join(root, one)))).toEqual([false, true]);
  const { id } = await write("post-api-contents-path-checkpoints", { path: moved });
  expect(await read("get-api-contents-path-checkpoints", { path: moved })).toMatchObject([{ id }]);
  await write("delete-api-contents-path", { path: moved });
  expect(existsSync(join(root, moved))).toBe(false);
  console.log(`${(await owner.service("capabilities", "state")).services[0].ready} recipes are ready.`);

  // The same write without the token, and a read without the login, show that the server checks both.
  await importApi(options, file, origin, undefined, () =>
    options.getByLabel("Name", { exact: true }).fill("Bare"),
  );
  await expect(options.getByText("as bare.")).toBeVisible();
  const bare = agent.fail("invoke_capability", { slug: "bare.put-api-contents-path", params: save });
  await decide(owner, true);
  expect(await bare).toMatch(/RECIPE_HTTP_4XX.*_xsrf/s);
  expect(existsSync(join(root, path))).toBe(false);
  await owner.context.clearCookies();
  expect(await agent.fail("invoke_capability", { slug: "jupyter-server.get-api-status" })).toContain("403");
});
