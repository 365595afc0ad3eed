// Picture mode: when it starts and ends, what it paints out, and input on it.
import { enterCode, expect, expectState, mirror, recordTraffic, test } from "./harness";
import { takeControl } from "./harness/control";
import { colourAt, countRed, expectMode, pictureButton, seenBy } from "./harness/pictures";
import { differingPercent } from "./harness/pixels";

const SIZE = { width: 800, height: 600 };
const GREY = "128,128,128";

test("what cannot be mirrored is shown as pictures, until it has gone", async ({ owner, site, page }) => {
  await page.setContent("<body style='background:#00f'>");
  const pdf = await page.pdf({ printBackground: true });
  const serve = (path, type, body) =>
    site.route(path, (_, response) => response.writeHead(200, { "Content-Type": type }).end(body));
  serve("/a.pdf", "application/pdf", pdf);
  serve("/a.xml", "application/xml", `<urlset>${"<url><loc>Feed entry</loc></url>".repeat(20)}</urlset>`);
  const link = await owner.makeLink();
  const tab = await owner.open(site.url("/a.xml"));
  await Promise.all([tab.setViewportSize(SIZE), page.setViewportSize(SIZE)]);
  await page.goto(link);
  await expectMode(page, "picture");
  const expected = await tab.screenshot();
  await expect.poll(async () => differingPercent(expected, await page.screenshot())).toBeLessThan(0.5);
  await page.mouse.move(9, 9);
  await expect(page.getByText("view of an XML file cannot be mirrored")).toBeVisible();
  await expect(pictureButton(page)).toHaveAttribute("aria-pressed", "true");
  await pictureButton(page).press("Enter");
  await expect(page.getByText("Choose Picture to see it")).toBeVisible();
  await expectState(page, "stale");

  await tab.goto(
    site.page(
      "/",
      `<style>select, ::picker(select) { appearance: base-select }</style>
    <h1>Plain</h1><select><option>One<option>Two</select><iframe src="http://nowhere.invalid/"></iframe>
    <embed src="${site.url("/a.pdf", "files.test")}" style="display:block;margin-top:2000px" width=800 height=600>`,
    ),
  );
  await expect(mirror(page).locator("h1")).toHaveText("Plain");
  await expectMode(page, "dom");
  await tab.click("select");
  await expectMode(page, "picture");
  await tab.keyboard.press("Escape");
  await expectMode(page, "dom");
  await tab.evaluate(() => scrollTo(0, 9999));
  await expectMode(page, "picture");
  await expect.poll(colourAt(page, 900, 700)).toBe("0,0,255");
  await tab.evaluate(() => scrollTo(0, 0));
  await expectMode(page, "dom");

  await tab.evaluate(async () => {
    const src = URL.createObjectURL(await (await fetch("/a.pdf")).blob());
    document.body.replaceChildren(
      Object.assign(document.createElement("embed"), { src, width: 800, height: 600 }),
    );
  });
  await expect.poll(colourAt(page, 900, 700)).toBe("0,0,255");

  await tab.goto(site.url("/a.pdf"));
  await expectMode(page, "picture");
  await expect.poll(colourAt(page, 900, 700)).toBe("0,0,255");
  await expect(page.getByText("A PDF cannot be mirrored")).toBeAttached();

  await tab.goto(
    site.page(
      "/deep",
      "<body><script>let at = document.body; for (let i = 0; i < 700; i++) at = at.appendChild(document.createElement('span')); at.append('Deep')</script>",
    ),
  );
  await expect(page.getByText("too large to mirror")).toBeAttached();
  await expectMode(page, "picture");
});

test("a layout that stays wrong gets one resync, and then pictures", async ({ owner, site, page, watch }) => {
  const rows = "<p class=odd>A line of text</p>".repeat(20);
  const tab = await owner.open(site.page("/", rows));
  // This viewer lays one class out in its own way, also after a resync.
  await page.addInitScript(() =>
    setInterval(() => {
      for (const [at, row] of document
        .querySelector("iframe")
        ?.contentDocument.querySelectorAll(".odd")
        .entries() ?? [])
        row.style.cssText = `position: fixed; left: ${900 - at * 40}px; top: 0; width: 30px`;
    }, 20),
  );
  const traffic = recordTraffic(page);
  await watch();
  await expect(page.getByText("The mirror did not match the tab")).toBeVisible();
  await expectMode(page, "picture");
  expect(traffic.keyframes).toBe(2);
  await tab.evaluate((html) => (document.body.innerHTML = html), rows.replaceAll("odd", "even"));
  await expectMode(page, "dom");
  expect(traffic.keyframes).toBe(2);
});

test("a recording says what it lacks", async ({ owner, site }) => {
  const tab = await owner.open(
    site.route("/", (_, response) => response.writeHead(200, { "Content-Type": "text/xml" }).end("<feed/>")),
  );
  const popup = await owner.popup();
  await popup.getByRole("button", { name: "Record this tab" }).click();
  const worker = await owner.worker();
  const saved = () =>
    worker.evaluate(async () => (await chrome.storage.local.get("recording")).recording?.bytes);
  await expect.poll(saved).toBeGreaterThan(500);
  await tab.close();
  await expect(popup.getByRole("button", { name: "Stop recording" })).toBeHidden();
  const list = await owner.options("recordings");
  await list.getByRole("button", { name: /Play/ }).click();
  await expect(list.getByText("XML file cannot be mirrored. The recording lacks it.")).toBeVisible();
});

test("no picture shows anything private, even while it moves or appears", async ({
  owner,
  site,
  page,
  watch,
}) => {
  // All that is private is red, and nothing else is.
  const style =
    "<style>body { margin: 0 } input, .masked, .blocked { color: red; font: bold 20px sans-serif } iframe { border: 5px solid #000; width: 250px; height: 90px }</style>";
  const secrets = `${style}<input type=password value=hunter22><div id=host></div><script>
    host.attachShadow({ mode: "closed" }).innerHTML = '<input style="color:red" autocomplete=cc-number value=4242424242424242><b class=masked style="color:red">Shadow</b>'</script>`;
  const inner = site.page("/inner", `<body style="background:#00f">${secrets}`, "other.test");
  const bank = site.page("/bank", "<body style='background:red'>", "bank.test");
  // Sync can bring selectors that the form refuses, and these must not swallow the others.
  await owner.change({
    maskSelectors: [":is(a", "a /*", ".masked", "a\\"],
    blockSelectors: [".blocked"],
    neverShare: ["bank.test"],
  });
  const url = site.page(
    "/",
    `<div id=lamp style="position:fixed;right:0;top:0;width:80px;height:80px;background:#00f"></div>
    <iframe src="${inner}" style="display:block"></iframe><form><input name=user style="color:#000"><input type=password id=pin></form>
    <p class=masked>Masked <span style="position:fixed;left:700px;top:20px">escaped</span></p>
    <p style="display:contents" class=blocked>Blocked</p><div id=moving>${secrets}</div>
    <iframe src="${bank}"></iframe><iframe src="/inner"></iframe><iframe src="${inner}" style="rotate:170deg"></iframe>
    <embed src="${bank}"><div id=flash style="height:3000px"></div>`,
  );
  const tab = await owner.open(url);
  await countRed(page);
  await watch();
  await pictureButton(page).click();
  await expectMode(page, "picture");
  // Only the secrets in a frame are painted out, and not the frame.
  expect(await colourAt(page, 240, 85)()).toBe("0,0,255");
  expect(await colourAt(page, 50, 15)()).toBe(GREY);

  const frame = tab.frames().find((one) => one.url() === inner);
  const disturbances = [
    'moving.animate({ translate: ["0 0", "600px 200px"] }, { duration: 300, iterations: Infinity })',
    "timer = setInterval(() => scrollTo(0, (scrollY + 37) % 200), 10)",
    `timer = setInterval(() => flash.innerHTML = flash.innerHTML ? "" : "<b class=masked>Flash</b>", 20)`,
    'timer = setInterval(() => pin.value = pin.value ? "" : "hunter22", 20)',
  ];
  for (const script of disturbances) {
    await tab.evaluate(`${script}; undefined`);
    await expect(page.getByText("Something private is moving")).toBeVisible();
    await tab.evaluate(() => {
      clearInterval(window.timer);
      for (const animation of document.getAnimations()) animation.cancel();
      scrollTo(0, 0);
    });
    await expectMode(page, "picture");
  }

  await frame.evaluate(
    () => void host.animate({ translate: ["0 0", "60px 40px"] }, { duration: 300, iterations: Infinity }),
  );
  await expect.poll(colourAt(page, 240, 85)).toBe(GREY);
  await tab.evaluate(() => (lamp.style.background = "#0f0"));
  await expect.poll(colourAt(page, 1240, 40)).toBe("0,255,0");

  await owner.open(bank);
  await expect(page.getByText("This site is private")).toBeVisible();
  await expect(page.getByRole("img", { name: "Picture of the shared tab" })).toBeHidden();
  expect((await seenBy(page)).red).toBe(0);
});

test("a revealed password's copies are painted out at any zoom, and the rest is shown", async ({
  newOwner,
  site,
  page,
}) => {
  const owner = await newOwner({ natural: true });
  const link = await owner.makeLink();
  const tab = await owner.open(
    site.page(
      "/",
      `<style>p *, ::placeholder { color: red; font: bold 16px sans-serif } i::after { content: attr(data-copy) }</style>
    <body style="margin:40px"><input id=lamp value=94103 aria-label="Postal code" style="all:unset;position:fixed;inset:0 auto auto 0;width:30px;height:30px;color:#0000">
    <p><input id=pw type=password><b id=spinner style="display:inline-block;color:#000">+</b>
    <p><i id=generated></i><input id=hint><input id=button type=button><b>sk_live_Zq81Lm40c5rfT7xw2Kp9</b>
    <div id=host><template shadowrootmode=open><b style="color:red"></b></template></div>`,
    ),
  );
  await tab.fill("#pw", "Hush81Lm40");
  await countRed(page);
  await page.goto(link);
  await expectMode(page, "dom");
  await pictureButton(page).press("Enter");
  await expectMode(page, "picture");
  await tab.evaluate(() => {
    spinner.animate({ rotate: "1turn" }, { duration: 900, iterations: Infinity });
    pw.type = "text";
    generated.dataset.copy = hint.placeholder = button.value = pw.value;
    host.shadowRoot.firstChild.append(pw.value);
  });
  const worker = await owner.worker();
  for (const [zoom, colour] of [
    [1, "0,0,255"],
    [1.5, "0,255,0"],
    [0.67, "0,0,255"],
  ]) {
    await worker.evaluate((factor) => chrome.tabs.setZoom(factor), zoom);
    await tab.evaluate((rgb) => (lamp.style.background = `rgb(${rgb})`), colour);
    await expect.poll(colourAt(page, 12, 12)).toBe(colour);
  }
  expect((await seenBy(page)).red).toBe(0);
});

test("pictures are for one viewer, come only on change, and take input @long", async ({
  newOwner,
  server,
  site,
  page,
  newViewer,
}) => {
  const owner = await newOwner({ natural: true });
  await owner.change({ blockSelectors: ["#blocked"] });
  const [link, code] = [await owner.makeLink(), await owner.pair()];
  const tab = await owner.open(
    site.page(
      "/",
      `<body style="margin:0;display:flex;height:100vh" onclick="event.target.style.background = '#0f0'">
    <div id=open style="flex:1;background:#00f"></div><div id=blocked style="flex:1"></div>`,
    ),
  );
  const other = await newViewer();
  const traffic = recordTraffic(page);
  await countRed(page);
  await Promise.all([enterCode(page, server, code), other.goto(link)]);
  await pictureButton(page).click();
  await expectMode(page, "picture");
  await expectMode(other, "dom");
  await expect.poll(() => traffic.text.split('"heldMs"').length).toBeGreaterThan(3);
  expect((await seenBy(page)).images).toBe(1);

  await takeControl(page);
  await page.getByRole("button", { name: "Pin" }).click();
  await owner.open("about:blank");
  const picture = page.getByRole("img", { name: "Picture of the shared tab" });
  const clickAt = async (fraction: number) => {
    const { x, y, width, height } = await picture.boundingBox();
    await page.mouse.click(x + width * fraction, y + height / 3);
  };
  await expectMode(page, "picture");
  await clickAt(0.75);
  await clickAt(0.25);
  await expect.poll(colourAt(page, 100, 100)).toBe("0,255,0");
  expect(await tab.evaluate(() => blocked.style.background)).toBe("");
  await page.getByRole("button", { name: "Release" }).click();

  await tab.bringToFront();
  // The mirror stays on the tab while the owner looks at one of the extension's pages.
  await owner.options();
  await expect(page.getByText("The tab is not on screen")).toBeVisible();
  await expectState(page, "stale");
  await pictureButton(page).click();
  await expectMode(page, "dom");
});
