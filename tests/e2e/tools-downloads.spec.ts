// Files that an agent's tabs download, through a real MCP client.
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { expect } from "./harness";
import { makePdf } from "./harness/pdf";
import { test } from "./harness/remote-agent";
import { LEAK, loginAt, setUpVault } from "./harness/vault";

const attachment = (name, type = "text/csv") => ({
  "Content-Type": type,
  "Content-Disposition": `attachment; filename="${name}"`,
});

/** Serves a file that gives the request's method and the number of requests so far. */
function serveCounter(site, path: string, host?: string): string {
  let count = 0;
  const handler = ({ method }, response) =>
    response.writeHead(200, attachment(`${path.slice(1)}.csv`)).end(`${method},${++count}`);
  return site.route(path, handler, host);
}

test("each way to start a download reports it, and its saved bytes can be read", async ({
  newOwner,
  newAgent,
  site,
}) => {
  const agent = await newAgent("Reader", await newOwner({ natural: true }));
  const bytes = randomBytes(2000);
  site.route("/bytes", (_, response) =>
    response.writeHead(200, attachment("a.bin", "application/zip")).end(bytes),
  );
  site.route("/bill", (_, response) =>
    response.writeHead(200, attachment("bill.pdf", "application/pdf")).end(makePdf(["One", "Two"])),
  );
  for (const path of ["/post", "/popup", "/late"]) serveCounter(site, path);
  const inner = site.page(
    "/inner",
    `<a id=framed download=framed.txt href="data:,Framed">Save</a>`,
    "other.test",
  );
  const url = site.page(
    "/",
    `<form method=post action=/post><input id=field></form><a id=popup target=_blank href=/popup>Open</a>
    <button id=blob onclick="const href = window.URL.createObjectURL(new Blob(['a'.repeat(999) + '😀z']));
      Object.assign(document.createElement('a'), { href, download: 'blob.txt' }).click(); window.URL.revokeObjectURL(href)">Blob</button>
    <a id=bytes href=/bytes>Bytes</a> <a id=bill href=/bill>Bill</a> <a id=gone download href=/gone>Gone</a>
    <a id=slow download href=/slow>Slow</a> <iframe src=${inner}></iframe>`,
  );
  const save = async (tool, args) => {
    const result = await agent.call(tool, args);
    expect(result.downloads, JSON.stringify(result)).toHaveLength(1);
    return { ...result, ...result.downloads[0] };
  };
  const read = (args = {}) => agent.call("read_download", args);

  const first = await save("open_tab", { url: serveCounter(site, "/opened") });
  expect(first).toMatchObject({ name: "opened.csv", type: "text/csv", size: 5, state: "complete" });
  expect(first.path).toContain("fsb-owner-");
  await agent.call("navigate", { url });
  await save("navigate", { url: serveCounter(site, "/typed") });
  expect((await read()).text).toBe("GET,1");
  expect(await save("press_enter", { selector: "#field" })).toMatchObject({
    name: "post.csv",
    hadEffect: true,
  });
  expect((await read()).text).toBe("POST,1");
  expect(await save("click", { selector: "#popup" })).not.toHaveProperty("newTabId");
  expect(await read()).toMatchObject({ name: "popup.csv", text: "GET,1" });
  expect(await save("click", { selector: "#framed" })).toMatchObject({ name: "framed.txt", hadEffect: true });
  expect((await read()).text).toBe("Framed");

  await save("click", { selector: "#blob" });
  expect(await read({ max_chars: 1000 })).toMatchObject({ text: "a".repeat(999), pageCount: 2, nextPage: 2 });
  expect((await read({ max_chars: 1000, page: 2 })).text).toBe("😀z");
  expect((await save("click", { selector: "#bytes" })).verification.changes).toEqual(["download"]);
  const parts = [await read({ max_chars: 2001 }), await read({ max_chars: 2001, page: 2 })];
  expect(parts.map(({ base64 }) => base64).join("")).toBe(bytes.toString("base64"));
  await save("click", { selector: "#bill" });
  expect(await read()).toMatchObject({ text: "[Page 1]\nOne\n\n[Page 2]\nTwo", pageCount: 2 });
  expect((await save("click", { selector: "#gone" })).state).toBe("failed");
  expect(await agent.fail("read_download")).toContain("DOWNLOAD_FAILED");

  const asked = site.hold("/slow");
  expect(await agent.call("click", { selector: "#slow" })).toHaveProperty("downloadPending");
  const waiting = read();
  (await asked).writeHead(200, attachment("slow.csv")).end("At last");
  expect(await waiting).toMatchObject({ name: "slow.csv", text: "At last" });

  expect((await read({ id: first.id })).text).toBe("GET,1");
  writeFileSync(first.path, "GET,2");
  expect(await agent.fail("read_download", { id: first.id })).toContain("changed after it was saved");
});

test("a remote agent reads only its own tabs' downloads, from sites that it may use", async ({
  agent: other,
  owner,
  site,
  newRemoteAgent,
}) => {
  const { agent } = await newRemoteAgent("Reader", "shop.test");
  const outside = serveCounter(site, "/outside", "other.test");
  site.route("/away", (_, response) => response.writeHead(302, { Location: outside }).end());
  serveCounter(site, "/own");
  const url = site.page("/", "<a id=own href=/own>Own</a> <a id=away href=/away>Away</a>", "shop.test");
  await agent.call("open_tab", { url });

  const [own] = (await agent.call("click", { selector: "#own" })).downloads;
  expect(own).not.toHaveProperty("path");
  expect(await agent.call("read_download")).toMatchObject({ name: "own.csv", text: "GET,1" });
  expect(await other.fail("read_download", { id: own.id })).toContain("DOWNLOAD_NOT_FOUND");

  expect((await agent.call("click", { selector: "#away" })).downloads).toEqual([{ siteNotAllowed: true }]);
  expect(await agent.fail("read_download")).toContain("SITE_NOT_ALLOWED");
  expect(await agent.fail("navigate", { url: site.url("/away", "shop.test") })).toContain("SITE_NOT_ALLOWED");
  expect(await agent.fail("read_download")).toContain("SITE_NOT_ALLOWED");

  const tab = await owner.open(url);
  const [saved] = await Promise.all([tab.waitForEvent("download"), tab.click("#own")]);
  await saved.path();
  expect(await agent.fail("read_download", { id: own.id + 3 })).toContain(
    `"ids":[${own.id},${own.id + 1},${own.id + 2}]`,
  );

  // A file with no site or referrer of its own, from a blank frame inside a frame that the agent may not use.
  const blank = `<iframe srcdoc="<meta name=referrer content=no-referrer><a download=a.txt href='data:text/plain,private'>Save</a>"></iframe>`;
  const framing = site.page(
    "/framing",
    `<iframe src="${site.page("/framed", blank, "other.test")}"></iframe>`,
    "shop.test",
  );
  await agent.call("navigate", { url: framing });
  const framed = owner.context.pages().find((one) => one.url() === framing);
  await framed.frameLocator("iframe").frameLocator("iframe").getByText("Save").click();
  expect(await agent.fail("read_download")).toContain("SITE_NOT_ALLOWED");

  // The owner's tab and the agent's get their answers from one address together.
  const held = [];
  site.route("/both", (_, response) => {
    if (held.push(response) === 2)
      for (const one of held) one.writeHead(200, attachment("both.csv")).end("1");
  });
  const form = site.page(
    "/form",
    "<form method=post action=/both><button>Export</button></form>",
    "shop.test",
  );
  await Promise.all([agent.call("navigate", { url: form }), tab.goto(form)]);
  await tab.evaluate(() => document.forms[0].submit());
  await agent.call("click", { text: "Export" });
  expect(await agent.fail("read_download")).toContain("Another tab fetched the same address");
});

test("a download that repeats the vault's password does not give it away", async ({ agent, owner, site }) => {
  const url = site.page(
    "/",
    `<input name=username><input type=password id=word>
    <a download=login.txt href=# onclick="href = window.URL.createObjectURL(new Blob(['.'.repeat(995) + word.value]))">Save</a>
    <a href=/letter>Letter</a>`,
  );
  // Escaped, so that only a PDF parser finds it.
  const pdf = makePdf(["\\113q7zephyr-9Walnut"]);
  site.route("/letter", (_, response) =>
    response.writeHead(200, attachment("a.pdf", "application/pdf")).end(pdf),
  );
  await setUpVault(owner, { ...loginAt(url), password: "Kq7zephyr-9Walnut" });
  await agent.call("open_tab", { url });
  await agent.call("fill_credential");
  await agent.call("click", { text: "Save" });
  // The first page ends inside the password.
  const { text } = await agent.call("read_download", { max_chars: 1000 });
  expect(text).toMatch(/^\.{995}•/);
  expect(text).not.toMatch(LEAK);
  expect(await agent.fail("read_download", { page: 1, base64: true })).toContain("secret from the vault");
  await agent.call("click", { text: "Letter" });
  expect(await agent.fail("read_download", { base64: true })).toContain("secret from the vault");
});
