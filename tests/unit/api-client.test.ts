// The HTTP client: its generated types, and its calls against the real server and against hosts that are not one.
import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Api } from "../../web/api/client";
import { HubApi } from "../../web/api/hub";
import { stockMaps } from "../../web/api/map-file";
import { PART_BYTES, SyncApi } from "../../web/api/sync";
import { Server } from "../e2e/harness/server";

const server = new Server();
beforeAll(() => server.start());
afterAll(() => server.close());

/** Starts a host that gives every request the same answer. */
async function hostAnswering(status: number, body: string, headers = {}) {
  const host = createServer((_, response) => response.writeHead(status, headers).end(body));
  await once(host.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void host.close());
  return new Api(`http://127.0.0.1:${host.address().port}`);
}

test("schema.d.ts is what `npm run generate` writes", () => {
  const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  // Without an output file, the generator prints the types.
  const [command, file] = scripts["generate:api"].split(" --output ");
  const generated = execSync(`npx --no -- ${command}`, { encoding: "utf8" });
  expect(readFileSync(file, "utf8") === generated, `${file} is out of date: run npm run generate`).toBe(true);
}, 60_000);

test("a recording of several parts downloads as it was uploaded", async () => {
  const api = new Api(server.url);
  const sync = new SyncApi(api, await api.register());
  const bytes = Buffer.from(Uint8Array.from({ length: PART_BYTES + 3 }, (_, at) => at % 251));
  await sync.upload("a-recording", new Blob([bytes]));
  expect(bytes.equals(Buffer.from(await (await sync.download("a-recording", 2)).arrayBuffer()))).toBe(true);
});

test("a map's file reaches the server as its bytes", async () => {
  const file = new Blob([
    Buffer.from('\ufeff{"domain":"example.com","pages":{"/":{}},"tips":["Año"]}', "utf16le"),
  ]);
  const map = await new HubApi(new Api(server.url)).validateMap(file);
  expect(map).toMatchObject({ domain: "example.com", tips: ["Año"] });
});

test("stock files give the hub the same maps when only what it reads is sent", async () => {
  const hub = new HubApi(new Api(server.url));
  const [crawl, memories] = ["crawl", "memories"].map((name) =>
    readFileSync(`tests/fixtures/stock-files/${name}.json`, "utf8"),
  );
  const large = crawl.replace("# Catalogue", "text ".repeat(300_000));
  await expect(hub.validateMap(new Blob([large]))).rejects.toThrow("larger than the 1024 KiB");
  const [{ body }] = stockMaps(JSON.parse(large));
  expect(await hub.validateMap(body)).toEqual(await hub.validateMap(new Blob([crawl])));

  const choices = stockMaps(JSON.parse(memories));
  expect(choices.map(({ summary }) => summary.domain)).toEqual(["library.test", "ferry.test"]);
  expect(await hub.validateMap(choices[1].body)).toMatchObject({ pages: { "/": { title: "Ferries" } } });
});

test("the server's refusal keeps its status and code", async () => {
  const exchange = new Api(server.url).exchange("BCDF-GHJK");
  await expect(exchange).rejects.toMatchObject({ status: 404, code: "pair_token_invalid_or_expired" });
});

test.each([
  [200, "<h1>A blog</h1>", "bad_reply", "did not answer like an FSB server"],
  [200, "", "bad_reply", "did not answer like an FSB server"],
  [200, "null", "bad_reply", "did not answer like an FSB server"],
  [200, "{}", "bad_reply", "did not answer like an FSB server"],
  [502, "<h1>Bad gateway</h1>", "http_error", "answered with status 502"],
  [500, '{"error":{"text":"Oops"}}', "http_error", "answered with status 500"],
  [413, "", "http_error", "larger than the server takes"],
])("a %i with body %j is explained", async (status, body, code, message) => {
  const api = await hostAnswering(status, body);
  const failure = { status, code, message: expect.stringContaining(message) };
  await expect(api.register()).rejects.toMatchObject(failure);
});

test("a rate limit says how long to wait", async () => {
  const api = await hostAnswering(429, '{"error":"Slow down","code":"rate_limited"}', { "Retry-After": 30 });
  await expect(api.register()).rejects.toMatchObject({ message: "Slow down", retryAfterSeconds: 30 });
});

test("a countdown follows the server's clock when this one is wrong", async () => {
  const body = JSON.stringify({ hashKey: "key", expiresAt: "2020-01-01T00:10:00Z" });
  const api = await hostAnswering(200, body, { Date: "Wed, 01 Jan 2020 00:00:00 GMT" });
  const { expiresAt } = await api.startDemo();
  expect(Math.round((Date.parse(expiresAt) - Date.now()) / 60_000)).toBe(10);
});

test("a server that has stopped is unreachable", async () => {
  await server.stop();
  onTestFinished(() => server.start());
  await expect(new Api(server.url).register()).rejects.toMatchObject({ status: 0, code: "unreachable" });
});
