// The mirror on a phone: the view follows the action, Phone layout, and the toolbar.
import { enterCode, expect, expectState, mirror, test } from "./harness";
import { logEvents, logOf, middleOf, takeControl } from "./harness/control";
import { PHONE, swipe, tapOn } from "./harness/phone";
import { expectMode, pictureButton } from "./harness/pictures";

test.use(PHONE);

const BOXES = [1, 2, 3, 4, 5, 6].map((n) => `<span><input id=c${n} maxlength=1></span>`).join("");
const FORM = `<title>Sign in</title>${logEvents("click dblclick")}
  <style>
    body { height: 3000px; margin: 0; font: 16px sans-serif }
    main { width: 380px; margin: 60px auto }
    #code { display: flex; gap: 10px; margin-top: 330px }
    #code input { box-sizing: border-box; width: 55px; height: 55px; font-size: 22px; text-align: center }
    #far { position: absolute; left: 20px; top: 660px }
  </style>
  <main>
    <h1>Sign in</h1> <p id=text>Welcome back</p>
    <p><label>Name <input id=user></label></p>
    <div id=code oninput="event.target.parentNode.nextSibling?.firstChild.focus()">${BOXES}</div>
  </main>
  <input id=far>`;

const button = (page, name) => page.getByRole("button", { name, exact: true });
const viewOf = (page, id = "mirror") =>
  page.getByTestId(id).evaluate((box) => {
    const frame = box.querySelector("iframe");
    const scale = frame.getBoundingClientRect().height / frame.offsetHeight;
    return {
      scale: Number(scale.toFixed(3)),
      left: Math.round(box.scrollLeft),
      top: Math.round(box.scrollTop),
    };
  });

/** Waits until an element is whole in the part of the screen that is free, with text of this size or more. */
async function expectShown(page, selector: string, textPx = 14): Promise<void> {
  const measure = (element) => {
    const frame = element.ownerDocument.defaultView.frameElement;
    const [box, outer] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
    const area = frame.closest("[data-testid]").getBoundingClientRect();
    const scale = outer.height / frame.offsetHeight;
    const bottom = Math.min(area.bottom, top.visualViewport.height);
    const isAcross =
      outer.x + box.left * scale >= area.left - 1 && outer.x + box.right * scale <= area.right + 1;
    const isDown = outer.y + box.top * scale >= area.top && outer.y + box.bottom * scale <= bottom;
    return isAcross && isDown ? Number.parseFloat(getComputedStyle(element).fontSize) * scale : 0;
  };
  await expect
    .poll(() => mirror(page).locator(selector).evaluate(measure), selector)
    .toBeGreaterThanOrEqual(textPx);
}

test("a controller's view opens readable, follows fields, and takes double taps and pans", async ({
  owner,
  site,
  page,
  watch,
}) => {
  const tab = await owner.open(site.page("/", FORM));
  await watch();
  await expectShown(page, "#text", 0);
  await expect.poll(async () => (await viewOf(page)).scale).toBeGreaterThan(0.8);
  await takeControl(page);

  await test.step("a tapped field is readable, and stays above either kind of keyboard", async () => {
    await tapOn(mirror(page).locator("#user"));
    await expectShown(page, "#user");
    await expect(tab.locator("#user")).toBeFocused();
    await page.keyboard.press("Tab");
    await expectShown(page, "#c1");
    await expectShown(page, "#code", 1);
    await page.setViewportSize({ width: 360, height: 400 });
    await expectShown(page, "#c1");
    await page.setViewportSize(PHONE.viewport);
    // An iPhone's keyboard shrinks only the visual viewport, which Chromium cannot emulate.
    await page.evaluate(() => {
      Object.defineProperty(visualViewport, "height", { value: 330, configurable: true });
      visualViewport.dispatchEvent(new Event("resize"));
    });
    await page.keyboard.type("12345");
    await expect(tab.locator("#c6")).toBeFocused();
    await expectShown(page, "#c6");
    await expectShown(page, "#code", 1);
    await page.evaluate(() => {
      delete visualViewport.height;
      visualViewport.dispatchEvent(new Event("resize"));
    });
  });

  await test.step("a double tap zooms in and out, and clicks once", async () => {
    await button(page, "Fit").tap();
    const session = await page.context().newCDPSession(page);
    let timestamp = Date.now() / 1000;
    for (const scale of [1.25, 0.281]) {
      await tab.evaluate(() => log.splice(0));
      const [x, y] = await middleOf(mirror(page).locator("#text"));
      timestamp += 1;
      for (const type of ["touchStart", "touchEnd", "touchStart", "touchEnd"] as const) {
        timestamp += 0.05;
        await session.send("Input.dispatchTouchEvent", {
          type,
          timestamp,
          touchPoints: type === "touchEnd" ? [] : [{ x, y }],
        });
      }
      await expect.poll(async () => (await viewOf(page)).scale).toBe(scale);
      // A later command on the same path shows that no second click is on its way.
      await tab.evaluate(() => addEventListener("keyup", () => log.push("key"), { once: true }));
      await button(page, "Show the keyboard").tap();
      await page.keyboard.press("x");
      await expect.poll(logOf(tab)).toEqual(["click text", "key"]);
    }
  });

  await test.step("a finger pans, and scrolls the tab only past the edge", async () => {
    await tapOn(mirror(page).locator("#user"));
    await expectShown(page, "#user");
    const before = await viewOf(page);
    await swipe(page, [250, 500], [150, 500]);
    await expect.poll(async () => (await viewOf(page)).left).toBe(before.left + 100);
    const room = await page
      .getByTestId("mirror")
      .evaluate((box) => box.scrollHeight - box.clientHeight - box.scrollTop);
    expect(room).toBeGreaterThan(50);
    await swipe(page, [200, 700], [200, 300]);
    const past = (400 - room) / before.scale;
    await expect.poll(async () => Math.abs((await tab.evaluate(() => scrollY)) - past)).toBeLessThan(5);
  });

  await test.step("typing returns to the field, and an app's next screen comes into view", async () => {
    await tab.evaluate(() => scrollTo(0, 0));
    await page.keyboard.press("y");
    await expectShown(page, "#user");
    await tab.evaluate(() => {
      document.body.innerHTML = "<h1 style='margin-left: 1000px'><span>Welcome</span></h1>";
    });
    await expectShown(page, "h1 span");
  });

  await test.step("a label beside a wide field is shown with it", async () => {
    await tab.evaluate(() => {
      document.body.innerHTML = `<p style="margin-left: 400px"><label for=wide>Title</label>
        <input id=wide style="margin-left: 120px; width: 280px">`;
      wide.focus();
    });
    await expectShown(page, "label");
  });

  await test.step("boxes that are drawn under an invisible field are readable", async () => {
    await tab.evaluate(() => {
      document.body.innerHTML = `<p style="margin-left: 400px; font-size: 10px"><span>4</span>
        <input id=unseen style="width: 100px; font-size: 48px; color: transparent">`;
      unseen.focus();
    });
    await expectShown(page, "p span");
  });

  await test.step("a new page resets the view", async () => {
    await tab.goto(site.page("/next", "<h1><span>Next</span></h1>"));
    await expectShown(page, "h1 span");
    expect(await viewOf(page)).toMatchObject({ left: 0, top: 0 });
  });
});

test("watchers follow an agent and the focus, but not against a pan, and a desktop stays @long", async ({
  owner,
  site,
  page,
  watch,
  agent,
  browser,
}) => {
  const desktop = await browser.newPage({
    viewport: { width: 1280, height: 720 },
    hasTouch: false,
    isMobile: false,
  });
  await agent.call("open_tab", { url: site.page("/", FORM) });
  const tab = owner.context.pages().at(-1);
  await watch(desktop);
  await page.clock.install();
  await watch();
  const popup = await owner.popup();
  await popup.getByRole("button", { name: "Record this tab" }).click();
  await button(popup, "Stop recording").waitFor();
  await tab.bringToFront();

  await agent.call("hand_over", { reason: "Enter the code", selector: "#code" });
  await expectShown(page, "#code", 1);
  await expectShown(page, "#c1");
  await tab.locator("#far").focus();
  await expectShown(page, "#far");

  await test.step("a pan outlasts a resync", async () => {
    const before = await viewOf(page);
    await swipe(page, [300, 250], [100, 250]);
    await expect.poll(async () => (await viewOf(page)).left).toBeGreaterThan(before.left + 100);
    const panned = await viewOf(page);
    await mirror(page)
      .locator("h1")
      .evaluate((heading) => heading.append(" before"));
    await owner.change({ maskSelectors: [".none"] });
    await expect(mirror(page).locator("h1")).toHaveText("Sign in");
    await page.clock.runFor(5000);
    await expectState(page, "live");
    expect(await viewOf(page)).toEqual(panned);
  });

  await test.step("a pan holds off the next field for a moment", async () => {
    await page.clock.pauseAt(await page.evaluate(() => Date.now() + 3000));
    await swipe(page, [100, 250], [300, 250]);
    await tab.locator("#c6").focus();
    await expect(async () => {
      await page.clock.runFor(50);
      expect(await mirror(page).locator("#c6").getAttribute("data-fsb-state")).toContain("focus");
    }).toPass();
    await page.clock.runFor(500);
    expect((await viewOf(page)).left).toBeLessThan(100);
    await page.clock.resume();
    await expectShown(page, "#c6");
  });

  // The recording would otherwise end with the outline too, and follow that.
  await button(page, "Done").tap();
  await expect(button(page, "Done")).toHaveCount(0);
  await pictureButton(page).tap();
  await expectMode(page, "picture");
  await tab.locator("#far").focus();
  await expectShown(page, "#far");
  await expect(mirror(desktop).locator("#far")).toHaveAttribute("data-fsb-state", /focus/);
  await expect(button(desktop, "Fit")).toHaveAttribute("aria-pressed", "true");
  await desktop.close();

  await test.step("the recording zooms too", async () => {
    await button(popup, "Stop recording").click();
    const player = await owner.options("recordings");
    await player.setViewportSize(PHONE.viewport);
    await button(player, "Play").click();
    await player.getByLabel("Position").press("End");
    await expect.poll(() => viewOf(player, "replay")).toMatchObject({ scale: 1.06, left: 0 });
    await button(player, "Fit").click();
    expect((await viewOf(player, "replay")).scale).toBe(0.281);
  });
});

test("Phone layout follows the phone, and is undone however control ends @long", async ({
  newOwner,
  newProxy,
  site,
  page,
}) => {
  const proxy = await newProxy();
  const owner = await newOwner({ natural: true });
  await owner.open(site.page("/other", "<title>Other</title>"));
  const tab = await owner.open(site.page("/", FORM));
  const size = () => tab.evaluate(() => [innerWidth, innerHeight]);
  await enterCode(page, proxy, await owner.pair());
  await expectState(page, "live");
  const [ownWidth] = await size();
  const toggle = button(page, "Phone layout");
  await expect(toggle).toHaveCount(0);
  const expectPhoneSize = () =>
    expect(async () => {
      const room = await page.getByTestId("mirror").evaluate((box) => [box.offsetWidth, box.offsetHeight]);
      // It is never larger than the owner's window.
      const { width, height } = await (await owner.worker()).evaluate(
        async () => (await chrome.tabs.query({ title: "Sign in" }))[0],
      );
      expect(await size()).toEqual([Math.min(room[0], width), Math.min(room[1], height)]);
    }).toPass({ timeout: 20_000 });
  const resizeWindowBy = async (pixels: number) =>
    (await owner.worker()).evaluate(async (pixels) => {
      const { id, height } = await chrome.windows.getCurrent();
      await chrome.windows.update(id, { height: height + pixels });
    }, pixels);
  const turnOn = async () => {
    await toggle.tap();
    await expect(toggle).toHaveAttribute("aria-pressed", "true");
    await expectPhoneSize();
  };
  const expectRestored = () => expect.poll(async () => (await size())[0]).toBe(ownWidth);

  await takeControl(page);
  await turnOn();
  await expect.poll(() => viewOf(page)).toEqual({ scale: 1, left: 0, top: 0 });
  await tapOn(mirror(page).locator("#user"));
  await expect(tab.locator("#user")).toBeFocused();
  await pictureButton(page).tap();
  await expectMode(page, "picture");
  await pictureButton(page).tap();
  const [, height] = await size();
  await resizeWindowBy(-100);
  await expect.poll(async () => (await size())[1]).toBeLessThan(height - 90);
  await expectPhoneSize();
  await resizeWindowBy(100);
  await page.setViewportSize({ width: 740, height: 360 });
  await expectPhoneSize();
  await page.setViewportSize({ width: 320, height: 568 });
  await tab.reload();
  await expectPhoneSize();
  await toggle.tap();
  await expectRestored();

  await turnOn();
  await button(page, "Release").tap();
  await expectRestored();

  await takeControl(page);
  await turnOn();
  await button(page, "Other").tap();
  await expect(toggle).toHaveAttribute("aria-pressed", "false");
  await button(page, "Sign in").tap();
  await expectRestored();
  await expect(mirror(page).locator("h1")).toHaveText("Sign in");

  await turnOn();
  proxy.goOffline();
  await expectRestored();
  proxy.goOnline();
  await expect(toggle).toHaveAttribute("aria-pressed", "true");
  await expectPhoneSize();
  await page.reload();
  await expectRestored();

  await takeControl(page);
  await turnOn();
  await owner.evictWorker();
  await owner.wake();
  await tab.bringToFront();
  await expectRestored();
});

test("the bars fit every screen, and leave the page most of it", async ({ owner, site, page, watch }) => {
  for (let n = 0; n < 8; n++) await owner.open(site.page(`/${n}`, `<title>Tab number ${n}</title>`));
  await watch();
  const check = async (address, minWidth: number) => {
    for (const [width, height] of [
      [320, 568],
      [360, 740],
      [412, 800],
      [568, 320],
      [740, 360],
      [820, 1100],
      [1180, 760],
    ]) {
      await page.setViewportSize({ width, height });
      const covered = () =>
        page.locator(".toolbar").evaluate((bar) =>
          [...bar.querySelectorAll(".button, input, [aria-current=true]")]
            .filter((control) => {
              const { left, right, top, height } = control.getBoundingClientRect();
              const isHit = (x) => control.contains(document.elementFromPoint(x, top + height / 2));
              return height > 0 && !(isHit(left + 2) && isHit(right - 2));
            })
            .map((control) => control.ariaLabel ?? control.textContent),
        );
      await expect.poll(covered, `${width} px`).toEqual([]);
      await expect(button(page, "Fullscreen")).toBeVisible();
      expect((await address.boundingBox()).width, `${width} px`).toBeGreaterThan(minWidth);
      expect((await page.getByTestId("mirror").boundingBox()).height, `${width} px`).toBeGreaterThan(
        height * 0.73,
      );
    }
  };
  await check(page.locator(".address"), 115);
  await takeControl(page);
  await check(page.getByLabel("Address"), 180);
  await expect(page.getByLabel("Address")).toHaveCSS("font-size", "16px");
  await button(page, "Tasks").tap();
  await expect(page.getByText("The browser has no model yet")).toBeVisible();
  await expect(page.getByRole("textbox", { name: "Task" })).toBeHidden();
});
