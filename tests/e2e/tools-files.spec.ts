// Files that an agent puts into pages, through a real MCP client.
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "./harness";
import { test } from "./harness/remote-agent";

const sha = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** Opens a page with file inputs and a drop zone. Gives the name, type and hash of each file that they get. */
async function openUploadPage(agent, site): Promise<string[]> {
  const got: string[] = [];
  site.route("/got", async (request, response) => {
    got.push(`${decodeURIComponent(request.url.slice(5))} ${sha(Buffer.concat(await request.toArray()))}`);
    response.end();
  });
  const send = `<script>send = ([file]) => fetch("/got?" + encodeURIComponent(file.name + " " + file.type), { method: "POST", body: file })</script>`;
  const inner = site.page(
    "/inner",
    `${send}<div id=box>Attach<input type=file hidden onchange="send(files)"></div>`,
    "other.test",
  );
  const url = site.page(
    "/",
    `${send}<iframe src=${inner}></iframe><label for=one>Pick</label><input id=one type=file onchange="send(files)">
    <p id=zone ondrop="event.preventDefault(); send(event.dataTransfer.files)">Drop here</p>`,
  );
  await agent.call("navigate", { url });
  return got;
}

async function auditLog(owner): Promise<string> {
  return (await owner.worker()).evaluate(async () => {
    const result = (request) =>
      new Promise((done) => request.addEventListener("success", () => done(request.result)));
    const { name } = (await indexedDB.databases()).find(({ name }) => name.includes("audit"));
    const database = await result(indexedDB.open(name));
    const [store] = database.objectStoreNames;
    const entries = await result(database.transaction(store).objectStore(store).getAll());
    database.close();
    return JSON.stringify(entries);
  });
}

test("a file reaches a hidden input in another site's frame, a label's input and a drop zone", async ({
  agent,
  owner,
  site,
}) => {
  const bytes = randomBytes(2_500_000);
  const path = (name) => join(agent.home, name);
  writeFileSync(path("né #1 100%?.pdf"), bytes);
  writeFileSync(path("empty.txt"), "");
  const got = await openUploadPage(agent, site);
  expect(
    await agent.call("upload_file", { selector: "#box", file_path: path("né #1 100%?.pdf") }),
  ).toMatchObject({ file: "né #1 100%?.pdf", hadEffect: true });
  await agent.call("upload_file", { selector: "label", file_path: ` ${path("empty.txt")} ` });
  const drop = async (selector) =>
    (await agent.call("drop_file", { selector, fileName: "a.csv", fileContent: "é,1", mimeType: "text/csv" }))
      .inputPopulated;
  expect([await drop("#zone"), await drop("#box")]).toEqual([false, true]);
  const sent = [
    `né #1 100%?.pdf application/pdf ${sha(bytes)}`,
    `empty.txt text/plain ${sha("")}`,
    ...Array(2).fill(`a.csv text/csv ${sha("é,1")}`),
  ];
  await expect.poll(() => got).toEqual(sent);
  const audit = await auditLog(owner);
  expect(audit.match(/"ok"/g)).toHaveLength(2);
  expect(audit).not.toMatch(/\.txt|\.pdf|fsb-agent/);
});

test("a secret or missing file is refused, without naming its folder", async ({ agent, owner, site }) => {
  const path = (name) => join(agent.home, name);
  mkdirSync(path(".ssh"));
  mkdirSync(path("folder"));
  writeFileSync(path("empty.txt"), "");
  writeFileSync(path(".ssh/notes.txt"), "made up");
  symlinkSync(path(".ssh/notes.txt"), path("link.txt"));
  const got = await openUploadPage(agent, site);
  for (const [file_path, words, selector = "#one"] of [
    [`${agent.home}/folder/../.ssh/notes.txt`, "sensitive-directory"],
    [path("link.txt"), "sensitive-directory"],
    [path("missing.txt"), "“missing.txt” is missing"],
    [path("folder"), "is a folder"],
    ["empty.txt", "absolute"],
    [path("empty.txt"), "NO_FILE_INPUT", "#zone"],
  ]) {
    const failure = await agent.fail("upload_file", { selector, file_path });
    expect(failure).toContain(words);
    expect(failure).not.toContain(agent.home);
  }
  // The page would have sent a refused file before this one.
  await agent.call("upload_file", { selector: "#one", file_path: path("empty.txt") });
  await expect.poll(() => got).toEqual([`empty.txt text/plain ${sha("")}`]);
  const audit = await auditLog(owner);
  expect(audit.match(/"blocked"/g)).toHaveLength(2);
  expect(audit).not.toMatch(/\.txt|\.pdf|fsb-agent/);
});

test("a remote agent's own bytes reach a button's chooser and a zone that reads handles, unasked", async ({
  site,
  newRemoteAgent,
}) => {
  const { agent } = await newRemoteAgent("Sender", "127.0.0.1\nother.test");
  const show = `<p id=got></p><script>
    show = async (file) => (got.textContent = [file.name, file.type, new Uint8Array(await file.arrayBuffer())].join(" "));
    pick = () => Object.assign(document.createElement("input"), { type: "file", accept: ".bin", onchange() { show(this.files[0]) } }).click();
    </script>`;
  const inner = site.page("/inner", `${show}<button id=framed onclick=pick()>Attach</button>`, "other.test");
  const url = site.page(
    "/",
    `${show}<iframe src=${inner}></iframe><button id=menu onclick="pick(); this.remove()">Upload</button>
    <p id=zone ondrop="event.preventDefault(); event.dataTransfer.items[0].getAsFileSystemHandle().then((one) => one.getFile()).then(show)">Drop</p>`,
  );
  await agent.call("open_tab", { url });
  const file = (fileName) => ({ fileName, fileBase64: "AP-A\n", mimeType: "application/x-test" });
  const expectFile = (name) => agent.call("wait_for", { text: `${name} application/x-test 0,255,128` });

  expect((await agent.call("upload_file", { selector: "#framed", ...file("a.bin") })).method).toBe(
    "file-chooser",
  );
  await expectFile("a.bin");
  expect(await agent.fail("upload_file", file("b.bin"))).toContain("No file chooser is open");
  expect((await agent.call("click", { selector: "#menu" })).fileChooser).toMatchObject({ accept: ".bin" });
  expect(await agent.fail("upload_file", { fileName: "b.bin", fileBase64: "!" })).toContain(
    "not valid base64",
  );
  await agent.call("upload_file", file("b.bin"));
  await expectFile("b.bin");
  await agent.call("drop_file", { selector: "#zone", ...file("c.bin") });
  await expectFile("c.bin");
});
