// Remote input, from a dashboard's real mouse, keyboard and touch screen to trusted events in the tab.
import { expect, expectState, mirror, test } from "./harness";
import { clickOn, logEvents, logOf, middleOf, takeControl } from "./harness/control";

test.use({ viewport: { width: 900, height: 600 } });

test("clicks of every kind, hover and the wheel, in a scaled mirror", async ({
  owner,
  site,
  page,
  watch,
}) => {
  const tab = await owner.open(
    site.page(
      "/",
      `<style>#menu:not(:hover) b{display:none}</style>${logEvents("click dblclick contextmenu auxclick")}
      <button id=one style="margin:200px 0 0 1100px">One</button><p id=menu>Menu <b>open</b></p>
      <div id=pane style="height:100px;overflow:auto"><p style="height:900px">Long</p></div>`,
    ),
  );
  await watch();
  await takeControl(page);
  const view = mirror(page);
  await clickOn(view.locator("#one"), { clickCount: 2 });
  await clickOn(view.locator("#one"), { button: "right" });
  await expect
    .poll(logOf(tab))
    .toEqual(["click one", "click one", "dblclick one", "contextmenu one", "auxclick one"]);

  await page.mouse.move(...(await middleOf(view.locator("#menu"))));
  await expect(view.locator("#menu b")).toBeVisible();
  await page.mouse.move(...(await middleOf(view.locator("#pane"))));
  await page.mouse.wheel(0, 150);
  await expect.poll(() => view.locator("#pane").evaluate((pane) => pane.scrollTop)).toBe(150);
});

test("a click finds its node in frames and closed roots", async ({ owner, site, page, watch }) => {
  const button = (id) => `${logEvents("click")}<button id=${id} style="margin:30px">${id}</button>`;
  const deep = site.page("/deep", button("deep"), "c.test");
  const far = site.page("/far", `${button("far")}<iframe src="${deep}"></iframe>`, "b.test");
  const tab = await owner.open(
    site.page(
      "/",
      `<iframe id=near src="${site.page("/near", button("near"))}"></iframe>
      <iframe id=far src="${far}" style="width:600px;height:300px;border:9px solid"></iframe><div id=host></div>
      <script>host.attachShadow({mode:"closed"}).innerHTML = "<button onclick='document.title = event.isTrusted'>Shut</button>"</script>`,
    ),
  );
  await watch();
  await takeControl(page);
  const inFar = mirror(page).frameLocator("#far");
  const frames = { near: mirror(page).frameLocator("#near"), far: inFar, deep: inFar.frameLocator("iframe") };
  for (const [id, frame] of Object.entries(frames)) {
    await clickOn(frame.locator("button"));
    await expect.poll(logOf(tab.frames().find((one) => one.url().endsWith(id)))).toEqual([`click ${id}`]);
  }
  await clickOn(mirror(page).getByText("Shut"));
  await expect(tab).toHaveTitle("true");
});

test("a press lands on the same word with other fonts, unless the text is masked", async ({
  owner,
  site,
  otherFontsViewer: viewer,
  watch,
}) => {
  const words = (from) => Array.from({ length: 40 }, (_, i) => `word${from + i}`).join(" ");
  await owner.change({ maskSelectors: ["#masked"] });
  const tab = await owner.open(
    site.page(
      "/",
      `<body style="font:16px Arial;width:500px" onmousedown="window.pressedAt = event.clientX">
      <p id=editor contenteditable>${words(0)}<!-- --> <b>bold</b> ${words(40)}</p>
      <p id=masked style="letter-spacing:4px">WWWWWWWWWWWW</p>`,
    ),
  );
  await watch(viewer);
  await takeControl(viewer);
  /** Double-clicks the middle of a part of an element's last text, and returns its place in the page. */
  async function pressOn(id, part) {
    const element = mirror(viewer).locator(id);
    const [x, y] = await middleOf(element);
    const { dx, dy, left } = await element.evaluate((element, part) => {
      const [range, text] = [new Range(), element.lastChild];
      const start = part ? text.data.indexOf(part) : text.length - 1;
      range.setStart(text, start);
      range.setEnd(text, start + (part?.length ?? 1));
      const [inner, outer] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
      const scale = frameElement.getBoundingClientRect().width / frameElement.offsetWidth;
      const shift = (side, size) => (inner[side] + inner[size] / 2 - outer[side] - outer[size] / 2) * scale;
      return { dx: shift("x", "width"), dy: shift("y", "height"), left: inner.x + inner.width / 2 };
    }, part);
    await viewer.mouse.dblclick(x + dx, y + dy);
    return left;
  }
  for (const word of ["word43", "word66", "word79"]) {
    await pressOn("#editor", word);
    await expect.poll(() => tab.evaluate(() => String(getSelection()))).toBe(word);
  }
  const left = await pressOn("#masked");
  await expect.poll(() => tab.evaluate(() => getSelection().anchorNode.parentNode.id)).toBe("masked");
  expect(Math.abs((await tab.evaluate(() => pressedAt)) - left)).toBeLessThan(3);
});

test("a click lands on what the viewer saw when the page has just changed", async ({
  owner,
  site,
  page,
  watch,
}) => {
  // The viewer hears nothing while `isHeld`, as on a slow network.
  let isHeld = false;
  const held = [];
  await page.routeWebSocket(/\/ws/, (socket) => {
    socket
      .connectToServer()
      .onMessage((data) => (isHeld ? held.push(() => socket.send(data)) : socket.send(data)));
  });
  const behind = async (change) => {
    isHeld = true;
    await tab.evaluate(change);
    await clickOn(mirror(page).locator("#keep"));
    isHeld = false;
    for (const send of held.splice(0)) send();
  };
  const tab = await owner.open(
    site.page("/", `${logEvents("click")}<main><button id=keep style="display:block">Keep</button></main>`),
  );
  await watch();
  await takeControl(page);

  await behind(() =>
    document
      .querySelector("#keep")
      .insertAdjacentHTML("beforebegin", "<button id=wipe style='display:block;height:2000px'>Wipe</button>"),
  );
  await expect.poll(logOf(tab)).toEqual(["click keep"]);
  await tab.evaluate(() => document.querySelector("#wipe").remove());
  await expect(mirror(page).locator("button")).toHaveCount(1);
  await expect(mirror(page).locator("#keep")).toBeInViewport();

  await behind(() =>
    document.querySelector("#keep").replaceWith(document.querySelector("#keep").cloneNode(true)),
  );
  await expect.poll(logOf(tab)).toEqual(["click keep", "click keep"]);
  await expect(page.getByRole("alert")).toHaveCount(0);

  await behind(
    () => Object.assign(document.querySelector("main"), { innerHTML: "<button id=wipe>Wipe</button>" }).id,
  );
  await expect(page.getByRole("alert")).toContainText("nothing was clicked");
  expect(await logOf(tab)()).toHaveLength(2);
});

test("dragging a slider, over text, and by drag and drop", async ({ owner, site, page, watch }) => {
  const tab = await owner.open(
    site.page(
      "/",
      `${logEvents("drop")}<input type=range value=50 style="width:400px"><p><b id=from>a</b> some words <b id=to>z</b></p>
      <p id=card draggable=true>Card</p><p id=bin style="height:80px" ondragover="event.preventDefault()">Bin</p>`,
    ),
  );
  await watch();
  await takeControl(page);
  const at = (selector) => middleOf(mirror(page).locator(selector));
  const drag = async (from, to) => {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, { steps: 6 });
    await page.mouse.up();
  };
  const [x, y] = await at("input");
  await drag([x, y], [x + 300, y]);
  await expect(tab.locator("input")).toHaveValue("100");
  await drag(await at("#from"), await at("#to"));
  await expect.poll(() => tab.evaluate(() => String(getSelection()))).toContain(" some words ");
  await drag(await at("#card"), await at("#bin"));
  await expect.poll(logOf(tab)).toEqual(["drop bin"]);
});

test("keys, shortcuts, the clipboard and an input method", async ({ owner, site, page, watch, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const tab = await owner.open(
    site.page(
      "/",
      `${logEvents("submit compositionend")}<form id=form onsubmit="return false"><input id=a><textarea id=b></textarea></form>`,
    ),
  );
  await watch();
  await takeControl(page);
  const { keyboard } = page;
  await clickOn(mirror(page).locator("#a"));
  await keyboard.type("wrong");
  await keyboard.press("Control+a");
  await keyboard.type("Hi, thre!");
  for (const key of ["Backspace", "ArrowLeft", "ArrowLeft", "e", "Enter", "Tab"]) await keyboard.press(key);
  await expect(tab.locator("#a")).toHaveValue("Hi, there");

  await page.evaluate(() => navigator.clipboard.writeText("pasted 🦀\n"));
  await keyboard.press("Control+v");
  const session = await context.newCDPSession(page);
  await session.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
  await expect(tab.locator("#b")).toHaveValue("pasted 🦀\nにほ");
  await session.send("Input.insertText", { text: "日本" });
  await expect(mirror(page).locator("#b")).toHaveValue("pasted 🦀\n日本");
  expect((await logOf(tab)()).map((entry) => entry.split(" ")[0])).toEqual(["submit", "compositionend"]);

  await keyboard.press("Shift+Home");
  await expect
    .poll(async () => {
      await keyboard.press("Control+c");
      return page.evaluate(() => navigator.clipboard.readText());
    })
    .toBe("日本");
  await keyboard.press("Shift+Escape");
  await expect(page.getByRole("button", { name: "Release" })).toBeFocused();
});

test("a drop-down list opens on the viewer, and the page gets one trusted change", async ({
  owner,
  site,
  page,
  watch,
}) => {
  const options = "<option>A<optgroup label=G><option disabled>B<option>C</optgroup><option>D";
  const tab = await owner.open(site.page("/", `${logEvents("change")}<select id=list>${options}</select>`));
  await watch();
  await takeControl(page);
  for (const label of ["C", "A"]) {
    await clickOn(mirror(page).locator("select"));
    await page.getByLabel("Choices in the shared tab").selectOption({ label });
    await expect(mirror(page).locator("select")).toHaveValue(label);
  }
  expect(await logOf(tab)()).toEqual(["change list", "change list"]);
});

test("a choice lands on its option in a list that cancels arrow keys", async ({
  owner,
  site,
  page,
  watch,
}) => {
  const list = "<select id=list onkeydown='return false'><option>A<option>B<option>C<option>D</select>";
  const tab = await owner.open(site.page("/", logEvents("change") + list));
  await watch();
  await takeControl(page);
  await clickOn(mirror(page).locator("select"));
  await page.getByLabel("Choices in the shared tab").selectOption({ label: "C" });
  await expect.poll(logOf(tab)).toEqual(["change list untrusted"]);
  await expect(tab.locator("select")).toHaveValue("C");
});

test("dialogs are answered from the dashboard", async ({ owner, site, page, watch }) => {
  const tab = await owner.open(
    site.page(
      "/",
      `<button onclick="this.textContent = [confirm('Sure?'), prompt('Name?', 'Kim')]; onbeforeunload = () => true">Ask</button>`,
    ),
  );
  tab.on("dialog", () => undefined);
  await watch();
  await takeControl(page);
  await clickOn(mirror(page).locator("button"));
  // An Enter that is still held when a dialog takes the focus does not answer it.
  await page.getByRole("button", { name: "Cancel" }).focus();
  await page.keyboard.down("Enter");
  await expect(page.getByLabel("Answer")).toBeFocused();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await expect(page.getByLabel("Answer")).toHaveValue("Kim");
  await page.getByLabel("Answer").fill("Ada");
  await page.keyboard.press("Enter");
  await expect(mirror(page).locator("button")).toHaveText("false,Ada");

  await page.getByRole("button", { name: "Reload" }).click();
  await expect(page.getByRole("alert")).toContainText("Leave this page?");
  await page.getByRole("button", { name: "OK" }).click();
  await expect(mirror(page).locator("button")).toHaveText("Ask");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });

  test("the address keeps its room, also when the mirror is not live", async ({
    owner,
    site,
    page,
    watch,
  }) => {
    await owner.open(site.page("/", "<h1>Page</h1>"));
    await watch();
    await takeControl(page);
    await expect(page.getByRole("button", { name: "Tasks" })).toBeVisible();
    const box = () => page.getByLabel("Address").boundingBox();
    const live = await box();
    expect(live.width).toBeGreaterThan(150);
    await owner.change({ neverShare: [new URL(site.url("/")).hostname] });
    await expect(page.getByText("This site is private")).toBeVisible();
    expect(await box()).toEqual(live);
  });

  test("a tap clicks, its keyboard types, a hold right-clicks and a swipe scrolls", async ({
    owner,
    site,
    page,
    watch,
    context,
  }) => {
    const tab = await owner.open(
      site.page(
        "/",
        `${logEvents("contextmenu")}<input id=a style="font-size:60px"><p id=p style="height:600px">Text</p><p style="height:3000px">`,
      ),
    );
    await watch();
    await takeControl(page);
    await page.touchscreen.tap(...(await middleOf(mirror(page).locator("input"))));
    const keyboard = page.getByLabel("Keyboard for the shared tab");
    await expect(keyboard).toBeFocused();
    // A phone's keyboard names no keys.
    await page.keyboard.insertText("hey");
    await keyboard.evaluate((field) =>
      field.dispatchEvent(new InputEvent("beforeinput", { inputType: "deleteContentBackward" })),
    );
    await expect(tab.locator("input")).toHaveValue("he");

    await page.getByRole("button", { name: "Fit" }).tap();
    const session = await context.newCDPSession(page);
    const [x, y] = await middleOf(mirror(page).locator("#p"));
    const touch = (type, touchPoints, after = 0) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: start + after });
    let start = Date.now() / 1000;
    await touch("touchStart", [{ x, y }]);
    await touch("touchEnd", [], 0.8);
    await expect.poll(logOf(tab)).toEqual(["contextmenu p"]);

    start += 1;
    await touch("touchStart", [{ x, y }]);
    for (const up of [30, 60, 90]) await touch("touchMove", [{ x, y: y - up }], up / 1000);
    await touch("touchEnd", [], 0.4);
    await expect
      .poll(async () => Math.abs((await tab.evaluate(() => scrollY)) - (90 * 1280) / 390))
      .toBeLessThan(5);
  });
});

test("typing and clicks are not lost while the capture restarts", async ({ owner, site, page, watch }) => {
  const tab = await owner.open(site.page("/", "<input><button onclick='textContent++'>0</button>"));
  await watch();
  await takeControl(page);
  await clickOn(mirror(page).locator("input"));
  const words = ["Another", "viewer", "joins"];
  for (const [round, word] of words.entries()) {
    // A change of the masking restarts it, as a viewer who joins or leaves does.
    const restart = owner.change({ maskSelectors: [`.${word}`] });
    await Promise.all([restart, page.keyboard.type(word, { delay: 30 })]);
    await expect(tab.locator("input")).toHaveValue(words.slice(0, round + 1).join(""));
    await expectState(page, "live");
  }
  await page.mouse.move(...(await middleOf(mirror(page).locator("button"))));
  await page.mouse.down();
  await owner.change({ maskSelectors: [] });
  await page.mouse.up();
  await expect(tab.locator("button")).toHaveText("1");
});
