// What the operator of a relay and its Redis can read of a whole session.
import { createHash, randomBytes } from "node:crypto";
import { PNG } from "pngjs";
import { STORAGE_KEY } from "../../web/dashboard/paired-browsers";
import { decodeFrame, Flag, Kind } from "../../web/relay/protocol/frame";
import { Agent, test as base, enterCode, expect, expectState, mirror } from "./harness";
import { Cluster } from "./harness/cluster";
import { clickOn, takeControl } from "./harness/control";
import { call, done, scriptModel } from "./harness/model";
import { post } from "./harness/peer";
import { colourAt, expectMode, pictureButton } from "./harness/pictures";
import { loadedImages } from "./harness/slow-link";
import { button, latestTask, runTask } from "./harness/tasks";
import { findSecrets, monitorRedis, Wiretap } from "./harness/wiretap";

const IMAGE = PNG.sync.write(Object.assign(new PNG({ width: 8, height: 8 }), { data: randomBytes(256) }));
const IMAGE_HASH = createHash("sha256").update(IMAGE).digest();
/** What the relay can read once a plain device has control. */
const SECRETS = {
  text: "Quarterly walrus ledger",
  title: "Narwhal accounts",
  host: "okapi.test",
  path: "/pangolin-orders",
  typed: "quixotic zebu",
  image: IMAGE.subarray(100, 132),
  imageHash: IMAGE_HASH.toString("hex").slice(0, 16),
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a WebP, or a PNG that is wider than any icon.
  picture: /WEBPVP8|IHDR\0\0(?!\x02\0)[\x02-\x07]/,
  keystroke: '"key":"q"',
  task: "Order the axolotl teapot",
  result: "The ocelot order is placed",
  approval: "Buy now",
};
/** What has been sent only before the plain device comes, or in no message. */
const OTHER_SECRETS = {
  rawImageHash: IMAGE_HASH.subarray(0, 8),
  helpReason: "Enter the capybara phrase",
  helpText: "Tapir sign-in",
  helpTyped: "marmoset sonata",
};
const SHOP = `<title>${SECRETS.title}</title><body style="background:#00f"><h1>${SECRETS.text}</h1><img src=/logo.png>
  <input aria-label=Note><button onclick="fetch('/order')">${SECRETS.approval}</button>`;

const test = base.extend({
  /** Two nodes, each behind a wiretap: one for the extension, and one for the devices. */
  relay: async ({ browserName: _ }, use) => {
    const [cluster, taps] = [new Cluster(), []];
    try {
      for (const node of (await cluster.start()).nodes) taps.push(await new Wiretap(node).start());
      await use({ source: taps[0], devices: taps[1], redis: await monitorRedis(cluster.redisSocket) });
    } finally {
      await Promise.all([cluster, ...taps].map((one) => one.close()));
    }
  },
});

/** Runs in the worker: all that the extension stores in IndexedDB, where its record of grants is. */
async function storedByExtension() {
  const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
  const database = await result(indexedDB.open("keyval-store"));
  const values = await result(database.transaction("keyval").objectStore("keyval").getAll());
  database.close();
  return values;
}

/** Runs in a device: keeps all that it ever stores, since it drops its private key once it has paired. */
function keepStored() {
  const { setItem } = Storage.prototype;
  window.stored = [];
  Storage.prototype.setItem = function (name, value) {
    stored.push(value);
    setItem.call(this, name, value);
  };
}

const keysIn = (text: string): string[] =>
  [...text.matchAll(/(?:(?:privateKey|sharedKey|linkSecret)":"|&key=)([\w-]{43}(?=")|[\w-]{22})/g)].map(
    ([, key]) => key,
  );

async function expectEncrypted(viewer) {
  await expect(viewer.locator("[data-testid=mirror][data-state=live][data-encrypted=true]")).toBeVisible();
}

test("the relay and Redis carry no page, keystroke, task or key, until a plain watcher is let in", async ({
  relay: { source, devices, redis },
  newOwner,
  newViewer,
  site,
  page,
}) => {
  test.slow();
  const owner = await newOwner({ serverUrl: source.url });
  const keys = new Set<string>();
  const keep = (text, count) => {
    expect(new Set(keysIn(text)).size).toBe(count);
    for (const key of keysIn(text)) keys.add(key);
  };
  const follow = async (link) => {
    const [viewer, { pathname, hash }] = [await newViewer(), new URL(link)];
    await viewer.addInitScript(keepStored);
    await viewer.goto(devices.url + pathname + hash);
    return viewer;
  };
  const extensionStore = async () => JSON.stringify(await (await owner.worker()).evaluate(storedByExtension));
  const showPicture = async (viewer) => {
    await viewer.mouse.move(9, 9);
    await pictureButton(viewer).press("Enter");
    await expectMode(viewer, "picture");
    await expect.poll(colourAt(viewer, 600, 400)).toBe("0,0,255");
  };

  site.route("/logo.png", (_, response) => response.end(IMAGE));
  const tab = await owner.open(site.page(SECRETS.path, SHOP, SECRETS.host));
  await scriptModel(owner, site, [call("click", { text: SECRETS.approval }), done(SECRETS.result)]);

  await test.step("pairing by code and by link, and a view-only link", async () => {
    await page.addInitScript(keepStored);
    const code = await owner.pair();
    keep(await extensionStore(), 1);
    await enterCode(page, devices, code);
    await expectEncrypted(page);
    keep(await page.evaluate(() => stored.join()), 2);

    await owner.pair("view");
    const paired = await follow((await extensionStore()).match(/http[^"]+#pair=[^"]+/)[0]);
    await expectEncrypted(paired);
    await expect(mirror(paired).locator("h1")).toHaveText(SECRETS.text);
    keep(await paired.evaluate(() => stored.join()), 3);
    await paired.close();

    const link = await owner.makeLink();
    keep(link, 1);
    const guest = await follow(link);
    await expectEncrypted(guest);
    await expect(mirror(guest).locator("h1")).toHaveText(SECRETS.text);
    await expect.poll(() => loadedImages(guest)).toBe(1);
    await showPicture(guest);
    await guest.close();
  });

  await test.step("control after a restart of the worker", async () => {
    const dials = () => source.messages.filter((message) => message.includes("/ws?role=source")).length;
    const before = dials();
    await owner.evictWorker();
    await owner.wake();
    await expect.poll(dials).toBeGreaterThan(before);
    await tab.evaluate(() => document.querySelector("h1").append(" again"));
    await expect(mirror(page).locator("h1")).toHaveText(`${SECRETS.text} again`);
    await expectEncrypted(page);
    await takeControl(page);
    await clickOn(mirror(page).locator("input"));
    await page.keyboard.type(SECRETS.typed);
    await expect(tab.locator("input")).toHaveValue(SECRETS.typed);
    await expect(mirror(page).locator("input")).toHaveValue(SECRETS.typed);
    await button(page, "Release").click();
  });

  await test.step("a task with an approval", async () => {
    await runTask(page, SECRETS.task);
    await button(page, "Approve").first().click();
    await expect(latestTask(page)).toContainText(SECRETS.result);
    expect(site.requests).toContain("/order");
  });

  await test.step("a hand-over by a help link", async () => {
    const agent = await Agent.overStdio(owner);
    try {
      await agent.call("open_tab", { url: site.page("/help", `<h1>${OTHER_SECRETS.helpText}</h1><input>`) });
      const { requestId, url } = await agent.call("hand_over", { reason: OTHER_SECRETS.helpReason });
      keep(url, 1);
      const helper = await follow(url);
      await expectEncrypted(helper);
      await expect(helper.getByText(OTHER_SECRETS.helpReason)).toBeVisible();
      await expect(mirror(helper).locator("h1")).toHaveText(OTHER_SECRETS.helpText);
      // A private and a shared key for each of the four grants.
      keep(await extensionStore(), 8);
      await helper.getByTestId("pointer").waitFor();
      await clickOn(mirror(helper).locator("input"));
      await helper.keyboard.type(OTHER_SECRETS.helpTyped);
      await expect(mirror(helper).locator("input")).toHaveValue(OTHER_SECRETS.helpTyped);
      await button(helper, "Done").click();
      expect(await agent.call("wait_for_user", { requestId })).toMatchObject({ status: "done" });
      await helper.close();
    } finally {
      await agent.close();
    }
  });

  const inRedis = Buffer.concat(redis);
  for (const kind of [Kind.Keyframe, Kind.Delta, Kind.Reply, Kind.Asset, Kind.Request, Kind.Control]) {
    const sealed = devices.frames.filter((one) => one[1] === kind && decodeFrame(one).flags & Flag.Encrypted);
    const hasCrossed = (frame) => inRedis.includes(frame.subarray(12));
    expect(sealed.some(hasCrossed), `Redis carried a sealed frame of kind ${kind}`).toBe(true);
  }
  const keySecrets = {};
  for (const key of keys)
    Object.assign(keySecrets, { [`key ${key}`]: key, [`bytes of ${key}`]: Buffer.from(key, "base64url") });
  const secrets = { ...SECRETS, ...OTHER_SECRETS, ...keySecrets };
  expect(findSecrets([...source.messages, ...devices.messages, ...redis], secrets)).toEqual([]);

  await test.step("the same search finds what a device without keys sends and is sent", async () => {
    // The mirror stays with the agent's tab for as long as that is open.
    for (const other of owner.context.pages()) if (other.url().endsWith("/help")) await other.close();
    await tab.bringToFront();
    const code = await owner.pair();
    const { sessionToken: token, browser } = await post(devices, "/api/pair/exchange", { token: code });
    const withoutKeys = [{ ...browser, token, scope: "control", pairedAt: new Date() }];
    const plain = await newViewer();
    await plain.addInitScript(
      (entry) => localStorage.setItem(...entry),
      [STORAGE_KEY, JSON.stringify(withoutKeys)],
    );
    await plain.goto(`${devices.url}/dashboard`);
    await expectState(plain, "live");
    await expect(mirror(plain).locator("h1")).toContainText(SECRETS.text);
    await expect.poll(() => loadedImages(plain)).toBe(1);
    await takeControl(plain);
    await clickOn(mirror(plain).locator("input"));
    await plain.keyboard.press("q");
    await expect(tab.locator("input")).not.toHaveValue(SECRETS.typed);
    // No message holds a key, so the device types them.
    await plain.keyboard.insertText(` ${[...keys].join(" ")} `);
    await expect.poll(() => tab.locator("input").inputValue()).toContain([...keys].join(" "));
    await showPicture(plain);
    await expect(page.getByTestId("mirror")).toHaveAttribute("data-encrypted", "false");
    const sent = { ...SECRETS, ...keySecrets };
    for (const messages of [source.messages, devices.messages, redis])
      expect(findSecrets(messages, sent)).toEqual(Object.keys(sent));
  });
});
