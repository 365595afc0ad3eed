// Animations of every kind and timeline. Each moves one box, which must stand in the mirror where it does in the tab.
import type { Frame, Page } from "@playwright/test";
import { expect, expectState, test } from "./harness";

const SLIDE = "{ translate: ['0', '400px'] }";
const HALFWAY = "a.pause(); a.currentTime = 5e5";
const smil = (attributes: string) =>
  `<svg height=9 width=500><rect width=9 height=9><animate attributeName=x from=0 to=400 ${attributes} /></rect></svg>`;

/** Each case's style or markup, and the script that moves its box `e`. */
const CASES = {
  cssScroll: ["animation: slide linear both; animation-timeline: scroll(root)", ""],
  cssRange: [
    "animation: slide ease-in both; animation-timeline: scroll(root); animation-range: 100px 900px",
    "",
  ],
  cssView: ["animation: slide linear both; animation-timeline: --subject; animation-range: entry", ""],
  cssKeyframeRange: ["animation: entering linear both; animation-timeline: --subject", ""],
  cssProperty: ["animation: count linear both; animation-timeline: scroll(root); translate: var(--x)", ""],
  cssLater: ["", "e.style.cssText = 'animation: slide linear both; animation-timeline: scroll(root)'"],
  scriptScroll: ["", `e.animate(${SLIDE}, { fill: 'both', timeline: new ScrollTimeline() })`],
  scriptView: [
    "",
    `e.animate(${SLIDE}, { timeline: new ViewTimeline({ subject }), rangeStart: 'entry 10%', rangeEnd: 'cover 60%' })`,
  ],
  pseudo: [
    "",
    `a = e.animate({ marginLeft: ['0', '400px'] }, { duration: 1e6, pseudoElement: '::before' }); ${HALFWAY}`,
  ],
  constructed: ["", `a = new Animation(new KeyframeEffect(e, ${SLIDE}, 1e6)); ${HALFWAY}`],
  edited: ["", `a = e.animate(null, 1e6); ${HALFWAY}; later(() => a.effect.setKeyframes(${SLIDE}))`],
  added: ["translate: 50px", `a = e.animate(${SLIDE}, { duration: 1e6, composite: 'add' }); ${HALFWAY}`],
  filled: ["", `e.animate(${SLIDE}, { duration: 1, fill: 'forwards' })`],
  running: ["", `e.animate(${SLIDE}, { duration: 1e6, easing: 'steps(4)' }).currentTime = 6e5`],
  cssPaused: ["animation: slide 1000s linear", `[a] = e.getAnimations(); ${HALFWAY}`],
  cssRetimed: [
    "animation: slide 1000s linear paused",
    "e.getAnimations()[0].effect.updateTiming({ delay: -5e5 })",
  ],
  cssRewritten: [
    "animation: slide 1000s linear paused",
    "e.getAnimations()[0].effect.setKeyframes({ translate: ['300px', '0'] })",
  ],
  transition: [
    "translate: 0; transition: translate 1000s steps(4)",
    "e.offsetTop; e.style.translate = '400px'; e.getAnimations()[0].currentTime = 6e5",
  ],
  appended: ["", `a = e.animate(${SLIDE}, 1e6); ${HALFWAY}; later(() => e.parentNode.append(e))`],
  detached: [
    "",
    `const p = e.parentNode; e.remove(); a = e.animate(${SLIDE}, 1e6); ${HALFWAY}; later(() => p.append(e))`,
  ],
  movedBefore: [
    "animation: slide 1000s steps(4)",
    "e.getAnimations()[0].currentTime = 6e5; later(() => e.parentNode.moveBefore(e, null))",
  ],
  smilNotYet: [
    smil("dur=1000s calcMode=discrete begin=indefinite").replace("<rect", "<rect x=100"),
    "e.firstChild.setCurrentTime(600)",
  ],
  smilPaused: [smil("dur=1000s"), "e.firstChild.pauseAnimations(); e.firstChild.setCurrentTime(500)"],
  smilRunning: [smil("dur=1000s calcMode=discrete"), "e.firstChild.setCurrentTime(600)"],
  smilBegun: [
    smil("dur=1000s calcMode=discrete begin=indefinite"),
    "e.firstChild.setCurrentTime(300); e.querySelector('animate').beginElement(); e.firstChild.setCurrentTime(900)",
  ],
};

const HTML = `<style>
  @keyframes slide { from { translate: 0 } to { translate: 400px } }
  @keyframes entering { entry 0% { translate: 0 } entry 100% { translate: 400px } }
  @property --x { syntax: "<length>"; inherits: false; initial-value: 0px }
  @keyframes count { to { --x: 400px } }
  body { margin: 0; height: 3000px; timeline-scope: --subject } main { position: fixed; top: 0 }
  main p { margin: 0; min-width: 9px; width: fit-content; min-height: 9px; background: blue } p::before { content: ""; display: block }
  #subject { position: absolute; top: 1000px; height: 400px; width: 9px; view-timeline: --subject }
</style><div id=subject></div><main>${Object.entries(CASES)
  .map(([id, [css]]) =>
    css.startsWith("<") ? `<div><p id=${id}>${css}</p></div>` : `<div><p id=${id} style="${css}"></p></div>`,
  )
  .join("")}</main><script>steps = []; later = (step) => steps.push(step)</script>`;

/** Returns where each box ends. */
const positions = (frame: Frame) =>
  frame.evaluate(() =>
    Object.fromEntries(
      [...document.querySelectorAll("main p")].map((box) => [
        box.id,
        Math.round((box.querySelector("rect") ?? box).getBoundingClientRect().right),
      ]),
    ),
  );

async function expectSame(tab: Page, viewer: Page, when: string) {
  await tab.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const expected = await positions(tab.mainFrame());
  const mirrored = async () => {
    const frame = await viewer.getByTestId("mirror").locator("iframe").elementHandle();
    return positions(await frame.contentFrame());
  };
  await expect.poll(mirrored, when).toEqual(expected);
  return expected;
}

test("every kind of animation stands where it does in the tab, also without scroll timelines @long", async ({
  owner,
  site,
  page,
  newViewer,
}) => {
  const link = await owner.makeLink();
  const tab = await owner.open(site.page("/", HTML));
  await tab.setViewportSize({ width: 800, height: 600 });
  await page.goto(link);
  await expectState(page, "live");
  for (const [id, [, script]] of Object.entries(CASES))
    await tab.evaluate(`{ const e = document.getElementById('${id}'); let a; ${script} }; 0`);
  await expectSame(tab, page, "started");
  await tab.evaluate("for (const step of steps) step(); scrollTo(0, 600)");
  const moved = await expectSame(tab, page, "moved and scrolled");
  expect(Object.keys(moved).filter((id) => moved[id] < 50)).toEqual([]);

  await page.goto("about:blank");
  await expect.poll(() => owner.badge()).toBe("");
  await page.goto(link);
  await expectState(page, "live");
  await expectSame(tab, page, "found");

  // A browser without scroll timelines ignores the property, and plays these animations by the clock.
  const plain = await newViewer();
  await plain.addInitScript(() => {
    const { setAttribute } = Element.prototype;
    Element.prototype.setAttribute = function (name, value) {
      setAttribute.call(
        this,
        name,
        name === "style" ? value.replace(/animation-timeline:[^;]*/g, "") : value,
      );
    };
  });
  await plain.goto(link);
  await expectState(plain, "live");
  await tab.evaluate("scrollTo(0, 700)");
  await expectSame(tab, plain, "without timelines");
  const style = plain.getByTestId("mirror").frameLocator("iframe").locator("#cssScroll");
  await expect(style).toHaveCSS("animation-timeline", "auto");
});
