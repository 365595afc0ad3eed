// Entering things from a phone, and what a controller meets on the way: drops, errors and other extensions.
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { enterCode, expect, expectState, mirror, recordTraffic, test } from "./harness";
import { logEvents, logOf, takeControl } from "./harness/control";
import { PHONE, tapOn } from "./harness/phone";
import { freePort } from "./harness/server";

test.use(PHONE);

const STYLE = "<style>input,label,button{font-size:30px;margin:6px} .box{width:40px}</style>";
/** Six boxes that move their own focus, a moment after each digit. */
const boxes = (id) => `<p id=${id}>${"<input class=box maxlength=1 inputmode=numeric>".repeat(6)}</p>
  <script>${id}.oninput = ({ target }) => setTimeout(() => target.nextSibling?.focus(), 40)</script>`;
const codeIn = (tab, id) => () =>
  tab.locator(`#${id} input`).evaluateAll((all) => all.map(({ value }) => value).join(""));

/** Taps an element, wherever the view had zoomed to. */
async function tap(target) {
  const fit = target.page().getByRole("button", { name: /^Fit/ });
  if (await fit.isVisible()) await fit.click();
  await tapOn(target);
}

test("a phone's keyboard composes, corrects, autofills and pastes, and suits the field", async ({
  owner,
  site,
  page,
  watch,
  context,
  newViewer,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const tab = await owner.open(
    site.page(
      "/",
      `${STYLE}<input id=user style="margin-left:400px"><input id=keep type=checkbox><input id=pass type=password>
      <p><input id=saved type=password value=hunter2><label for=mail>Mail</label><input id=mail type=email></p>
      <p style="word-spacing:100px"><input id=a class=box autocomplete="section-x one-time-code" inputmode=numeric enterkeyhint=done>
      <input id=b class=box type=password pattern="^\\d{4}$"> <input id=c class=box name=otp_token>
      <input id=d class=box type=password pattern=opensesame autocomplete=opensesame inputmode=opensesame></p>
      ${boxes("sms")}${boxes("plain")}${boxes("smart")}<script>
      smart.onpaste = (event) => {
        event.preventDefault();
        [...event.clipboardData.getData("text")].reverse().forEach((digit, i) => (smart.children[i].value = digit));
      }</script>`,
    ),
  );
  const other = await newViewer();
  const [mine, theirs] = [recordTraffic(page), recordTraffic(other)];
  await watch(other);
  await watch();
  await takeControl(page);
  const view = mirror(page);
  const keyboard = page.getByLabel("Keyboard for the shared tab");
  const session = await context.newCDPSession(page);
  /** Composes as Gboard does, with a key that has no name. */
  async function compose(text, replacement = {}) {
    const key = { key: "Unidentified", windowsVirtualKeyCode: 229 };
    await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", ...key });
    const caret = { selectionStart: text.length, selectionEnd: text.length };
    await session.send("Input.imeSetComposition", { text, ...caret, ...replacement });
    await session.send("Input.dispatchKeyEvent", { type: "keyUp", ...key });
  }
  const commit = (text) => session.send("Input.insertText", { text });

  await tap(view.locator("#user"));
  await expect(page.getByRole("button", { name: "Paste" })).toBeVisible();
  const scrollOf = () => page.getByTestId("mirror").evaluate((box) => [box.scrollLeft, box.scrollTop]);
  const scroll = await scrollOf();
  expect(scroll[0]).toBeGreaterThan(100);
  for (const text of ["t", "te", "teh"]) await compose(text);
  await commit("the");
  await expect(tab.locator("#user")).toHaveValue("the");
  expect(await scrollOf()).toEqual(scroll);
  // Backspace reopens the word.
  const end = await keyboard.evaluate((field) => field.value.length);
  await compose("th", { replacementStart: end - 3, replacementEnd: end });
  await commit("thy ");
  for (const text of ["b", "bo", "bob"]) await compose(text);
  await tap(view.locator("#keep"));
  await expect(tab.locator("#keep")).toBeChecked();
  await expect(keyboard).not.toBeFocused();
  await expect(tab.locator("#user")).toHaveValue("thy bob");

  await tap(view.locator("label"));
  await expect(keyboard).toBeFocused();
  await expect(keyboard).toHaveAttribute("inputmode", "email");
  for (const text of ["に", "にほ"]) await compose(text);
  await tap(view.locator("#pass"));
  await expect(keyboard).toHaveAttribute("type", "password");
  const length = page.getByTestId("typed-length");
  await expect(length).toHaveText("0 characters typed");
  await commit("s3cre");
  await expect(length).toHaveText("5 characters typed");
  await expect(tab.locator("#pass")).toHaveValue("s3cre");
  await expect(tab.locator("#mail")).toHaveValue("にほ");
  await tab.locator("#pass").evaluate((field) => Object.assign(field, { value: "" }).id);
  await expect(length).toHaveText("0 characters typed");
  await tap(view.locator("#saved"));
  await expect(length).toHaveCount(0);

  // Secret fields lose most of their attributes, but not those that choose a keyboard.
  const hints = (field) => [field.type, field.inputMode, field.autocomplete, field.enterKeyHint].join(" ");
  for (const [id, expected] of [
    ["#a", "text numeric one-time-code done"],
    ["#b", "password numeric one-time-code go"],
    ["#c", "text text one-time-code go"],
    ["#d", "password text off go"],
  ]) {
    await tap(view.locator(id));
    await expect.poll(() => keyboard.evaluate(hints), id).toBe(expected);
  }
  expect(await view.locator("#d").evaluate((field) => field.outerHTML)).not.toContain("opensesame");

  await tap(view.locator("#sms input").first());
  await expect(keyboard).toHaveAttribute("inputmode", "numeric");
  await expect(keyboard).toHaveAttribute("autocomplete", "one-time-code");
  // Autofill replaces the whole value, with no key and no `beforeinput`.
  await keyboard.evaluate((field) =>
    Object.assign(field, { value: "481516" }).dispatchEvent(new Event("input")),
  );
  await expect.poll(codeIn(tab, "sms")).toBe("481516");
  await page.evaluate(() => navigator.clipboard.writeText("123456"));
  for (const [id, code] of [
    ["plain", "123456"],
    ["smart", "654321"],
  ]) {
    await tap(view.locator(`#${id} input`).first());
    await page.getByRole("button", { name: "Paste" }).click();
    await expect.poll(codeIn(tab, id)).toBe(code);
  }
  expect(mine.text).toContain("typedLength");
  expect(theirs.text).not.toContain("typedLength");
});

test("dates, colours and files come from the phone's own pickers @long", async ({
  owner,
  site,
  page,
  watch,
}) => {
  const script = `<script>async function got({ files }) {
    window.files = await Promise.all([...files].map(async (file) =>
      [file.name, file.type, [...new Uint8Array(await crypto.subtle.digest("SHA-1", await file.arrayBuffer()))].join()]));
  }</script>`;
  const far = site.page("/far", `${STYLE}${script}<input type=file onchange="got(this)">`, "localhost");
  const tab = await owner.open(
    site.page(
      "/",
      `${STYLE}${script}${logEvents("change cancel")}<label>Day <input id=day type=date min=2020-01-01></label>
      <input id=hour type=time><input id=tint type=color><p><input id=one type=file accept=.pdf>
      <button onclick="Object.assign(document.createElement('input'), { type: 'file', multiple: true, onchange() { got(this) } }).click()">Attach</button>
      <p><iframe src="${far}" style="width:700px"></iframe>`,
    ),
  );
  let dropSocket = () => undefined;
  await page.routeWebSocket(/\/ws/, (socket) => {
    const server = socket.connectToServer();
    dropSocket = () => Promise.all([server.close(), socket.close()]);
  });
  await watch();
  await takeControl(page);
  const view = mirror(page);
  const picker = page.getByLabel("Value in the shared tab");
  for (const [id, type, value] of [
    ["day", "date", "2031-02-28"],
    ["hour", "time", "09:41"],
    ["tint", "color", "#aa00ff"],
  ]) {
    await tap(view.locator(`#${id}`));
    await expect(picker).toHaveAttribute("type", type);
    await picker.fill(value);
    await expect(tab.locator(`#${id}`)).toHaveValue(value);
    await picker.blur();
  }
  expect((await logOf(tab)()).map((entry) => entry.split(" ")[1])).toEqual(["day", "hour", "tint"]);

  const prompt = page.getByRole("region", { name: "Send a file" });
  async function choose(files) {
    const opened = page.waitForEvent("filechooser");
    await prompt.getByRole("button", { name: /^Choose/ }).click();
    await (await opened).setFiles(files);
  }
  const file = (name, size) => ({ name, mimeType: "image/png", buffer: randomBytes(size) });
  const described = ({ name, mimeType, buffer }) => [
    name,
    mimeType,
    createHash("sha1").update(buffer).digest().join(),
  ];

  await tap(view.locator("#one"));
  await expect(prompt.locator("input")).toHaveAttribute("accept", ".pdf");
  await prompt.getByRole("button", { name: "Cancel" }).click();
  await expect.poll(logOf(tab)).toContain("cancel one untrusted");

  await tap(view.getByText("Attach"));
  const files = [file("é 1.png", 1_500_001), file("empty.png", 0), file("2.png", 7)];
  await choose(files);
  await expect(prompt.getByRole("progressbar")).toHaveAttribute("value", /^[1-9]/);
  await dropSocket();
  await expect.poll(() => tab.evaluate(() => window.files)).toEqual(files.map(described));
  await expect(prompt).toHaveCount(0);

  await expectState(page, "live");
  await tap(view.frameLocator("iframe").locator("input"));
  await choose(files[2]);
  await expect.poll(() => tab.frames()[1].evaluate(() => window.files)).toEqual([described(files[2])]);
});

test("a dropped phone gets control back with the agent still paused, and its second tab does not fight @long", async ({
  owner,
  site,
  server,
  page,
  watch,
  context,
  newViewer,
}) => {
  await owner.open(site.page("/", "<h1>Page</h1>"));
  const sockets = [];
  await page.routeWebSocket(/\/ws/, (socket) => {
    // The relay hears nothing of a close, as when a phone changes its network.
    socket.onClose(() => undefined);
    sockets.push({ phone: socket, relay: socket.connectToServer() });
  });
  const other = await newViewer();
  const traffic = recordTraffic(other);
  await watch(other);
  await watch();
  await takeControl(page);
  const paused = '"pause":{';
  await expect.poll(() => traffic.text).toContain(paused);
  const release = (viewer) => viewer.getByRole("button", { name: /^(Release|Hand back)$/ });

  await sockets[0].phone.close();
  await expect.poll(() => sockets.length).toBe(2);
  await expect(release(page)).toBeVisible();
  await Promise.all([sockets[1].relay.close(), sockets[1].phone.close()]);
  await expect.poll(() => sockets.length).toBe(3);
  await expect(release(page)).toBeVisible();

  const second = await context.newPage();
  await second.goto(`${server.url}/dashboard`);
  await takeControl(second);
  await expect(release(page)).toHaveCount(0);
  await Promise.all([sockets[2].relay.close(), sockets[2].phone.close()]);
  await expect.poll(() => sockets.length).toBe(4);
  await expectState(page, "live");
  await expect(release(second)).toBeVisible();
  await expect(release(page)).toHaveCount(0);
  expect(traffic.text.slice(traffic.text.indexOf(paused))).not.toContain('"pause":null');
});

test("a controller gets past private sites, error pages and a password manager's frame @long", async ({
  newOwner,
  server,
  site,
  page,
}, testInfo) => {
  const otherExtension = testInfo.outputPath("manager");
  mkdirSync(otherExtension, { recursive: true });
  const matches = ["http://*/*"];
  const sources = {
    "manifest.json": JSON.stringify({
      manifest_version: 3,
      name: "Password manager",
      version: "1",
      content_scripts: [{ matches, js: ["content.js"] }],
      web_accessible_resources: [{ matches, resources: ["menu.html"] }],
    }),
    "menu.html": "<p>Saved logins</p>",
    // Each field gets a menu when it is first focused. On /stuck the frame hides where it has gone.
    "content.js": `function showMenu({ target }) {
      const frame = document.createElement("iframe");
      const url = chrome.runtime.getURL("menu.html");
      const root = document.body.appendChild(document.createElement("div")).attachShadow({ mode: "closed" });
      root.append(frame);
      target.dataset.menu = "loading";
      frame.onload = () => (target.dataset.menu = "open");
      new MutationObserver(() => (target.dataset.menu = "removed")).observe(root, { childList: true });
      // Chromium now and then leaves an extension's frame loading for good.
      (function load() {
        if (target.dataset.menu !== "loading") return;
        if (location.pathname === "/stuck") frame.contentWindow.location = url;
        else frame.src = url;
        setTimeout(load, 3000);
      })();
    }
    for (const field of document.querySelectorAll("input")) field.addEventListener("focus", showMenu, { once: true });`,
  };
  for (const [name, text] of Object.entries(sources)) writeFileSync(`${otherExtension}/${name}`, text);
  const owner = await newOwner({ otherExtension });
  await owner.change({ neverShare: ["bank.test"] });
  const bank = site.page("/vault", "<title>Savings</title>", "bank.test");
  site.route("/out", (_, response) => response.writeHead(302, { Location: bank }).end());
  const form = `${STYLE}<h1>Login</h1><input id=user><input id=pass type=password><a href=/out style="font-size:60px">Out</a>`;
  const tab = await owner.open(site.page("/", form));
  const traffic = recordTraffic(page);
  await enterCode(page, server, await owner.pair());
  await takeControl(page);
  const view = mirror(page);
  const go = async (address) => {
    await page.getByLabel("Address").fill(address);
    await page.keyboard.press("Enter");
  };

  for (const id of ["#user", "#pass"]) {
    await tap(view.locator(id));
    await expect(tab.locator(id)).toHaveAttribute("data-menu", /open|removed/);
    await page.keyboard.type("ada");
    await expect(tab.locator(id)).toHaveValue("ada");
    await expect(tab.locator(id)).toHaveAttribute("data-menu", "removed");
  }

  const privateNotice = page.getByText("This site is private");
  await tap(view.locator("a"));
  await expect(privateNotice).toBeVisible();
  await page.getByRole("button", { name: "Back" }).click();
  await expect(view.locator("h1")).toHaveText("Login");
  await go(site.url("/out"));
  await expect(privateNotice).toBeVisible();
  await go(`http://127.0.0.1:${await freePort()}/`);
  await expect(page.getByText("The site refused the connection.")).toBeVisible();
  await go(
    site.route("/basic", (_, response) => response.writeHead(401, { "WWW-Authenticate": "Basic" }).end("No")),
  );
  await expect(page.getByText("This site asks for a user name and password")).toBeVisible();

  await go(site.url("/out"));
  await expect(privateNotice).toBeVisible();
  await page.getByRole("button", { name: "New tab" }).click();
  await page.getByLabel("Site to open").fill(site.page("/stuck", form));
  await page.keyboard.press("Enter");
  await expect(view.locator("h1")).toHaveText("Login");
  expect(tab.url()).toBe(bank);
  expect(traffic.text).not.toMatch(/bank|vault|Savings/);

  await tap(view.locator("#user"));
  await expect(view.locator("#user")).toHaveAttribute("data-menu", "open");
  await page.keyboard.type("a");
  await expect(page.getByRole("alert")).toContainText("such as a password manager");
});
