// What a page's DOM does not show: selectors' matches, the top layer, what scripts register, and document
// modes. Each page is compared with its mirror as it was found, after a change, and as found after that change.
import type { Page } from "@playwright/test";
import { expect, expectState, mirror, recordTraffic, test } from "./harness";
import { differingPercent } from "./harness/pixels";

const SIZE = { width: 600, height: 400 };
test.use({ viewport: SIZE });

/** Returns a rule for each selector, which marks the elements that it matches. */
const marking = (selectors: string[]) =>
  selectors.map((selector, i) => `${selector}{--m${i}:${JSON.stringify(selector)}}`).join("\n");

/** Returns the box, the marks and the generated text of each element with an id, in the tab or its mirror. */
function describe(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const read = (root): string[] =>
      [...root.querySelectorAll("[id]")].flatMap((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        const marks = [...element.computedStyleMap()].filter(([name]) => name.startsWith("--m"));
        const { content } = getComputedStyle(element, "::after");
        const inner = element.shadowRoot ?? element.contentDocument;
        return [
          `#${element.id} ${[x, y, width, height].map(Math.round)} ${content}`,
          ...marks.map(([name, value]) => `#${element.id} ${name} ${value}`).sort(),
          ...(inner ? read(inner) : []),
        ];
      });
    return read(document.querySelector("[data-testid=mirror] iframe")?.contentDocument ?? document);
  });
}

/** Compares a page with its mirror throughout. Returns all that described the tab, and all that was sent. */
async function compare({ owner, page }, url: string, change: (tab: Page) => Promise<unknown>) {
  const link = await owner.makeLink();
  const tab = await owner.open(url);
  await tab.setViewportSize(SIZE);
  const traffic = recordTraffic(page);
  const expectSame = async (phase: string) => {
    await expect(async () => expect(await describe(page), phase).toEqual(await describe(tab))).toPass({
      timeout: 15_000,
    });
    await expect
      .poll(async () => differingPercent(await tab.screenshot(), await page.screenshot()), phase)
      .toBeLessThanOrEqual(0.1);
    return describe(tab);
  };
  await page.goto(link);
  await expectState(page, "live");
  const before = await expectSame("found");
  await change(tab);
  const after = await expectSame("changed");
  await page.goto("about:blank");
  await expect.poll(() => owner.badge()).toBe("");
  await page.goto(link);
  await expectState(page, "live");
  await expectSame("found after the change");
  return { seen: [...before, ...after].join("\n"), traffic, tab };
}

function expectAllMatched(seen: string, selectors: string[]) {
  expect(selectors.filter((selector) => !seen.includes(JSON.stringify(selector)))).toEqual([]);
}

test("selectors test attributes and tags that are withheld or replaced", async ({ owner, site, page }) => {
  const selectors = [
    "[target=_BLANK]",
    "a[download]",
    "a:not([download$='.pdf'])",
    "img[src*='Avatar' i]",
    "img:not([src^='data:'],[src^='blob:'])",
    "[srcset~='2x']",
    "img:not([src])",
    "[loading=lazy]",
    "a[href^='javascript:']",
    "a:not([href='#'])",
    "[href$='.zip']",
    "form[action|='/find'] > *",
    "[onclick*='save']",
    "[style*='dot.svg']",
    "[type=hidden][value^=op] + *",
    "[type=password][value]:not([value=''])",
    "[type=password][data-invalid=true]",
    "iframe[src$='/inner']",
    "body:has(> script[type=module])",
    ":root:has(meta[name=theme][content=dark], link[rel=icon]) #late",
    "script + p",
    "body > :not(template, style) + b",
  ];
  site.page("/inner", "");
  site.route("/avatar.svg", (_, response) =>
    response
      .writeHead(200, { "Content-Type": "image/svg+xml" })
      .end('<svg xmlns="http://www.w3.org/2000/svg"/>'),
  );
  const url = site.page(
    "/",
    `<style>${marking(selectors)} form { & [formaction] { --mn: "nested" } } @scope (form[action]) { button { --ms: "scoped" } }
       #a::after { content: attr(target) attr(download) } #f::after { content: attr(action) }
       [type=password][value^=h] { --leak: 1 }</style>
     <a id=a href=/a target=_blank download=a.pdf>a</a><a id=b href="javascript:void 0">b</a><a id=c href=#>c</a>
     <a id=d href="/get?access_token=tok-in-link-8f3kd92jf7Hq.zip">d</a>
     <img id=i src="/avatar.svg?token=tok-in-src" srcset="/avatar.svg 2x" loading=lazy width=20 height=20>
     <img id=j srcset=/avatar.svg width=20 height=20>
     <form id=f action="/find-it"><button id=g formaction="/x?token=tok-in-action" onclick="save('handler-code')">g</button>
     <input type=hidden id=h value=open-hidden-value><input id=p type=password value=hunter22 data-invalid=true></form>
     <div id=s style="background:url(/dot.svg)"></div><iframe id=fr src=/inner height=20></iframe>
     <script type=module></script><p id=late>p</p><link rel=help href=/h><b id=bold>b</b><div id=host><a id=slotted target=x>s</a></div>
     <script>host.attachShadow({ mode: "open" }).innerHTML =
       '<style>::slotted([target=x]) { --mx: "slotted" } :host([onclick]) { --mh: "host" }</style><slot></slot>'</script>`,
  );
  const { seen, traffic } = await compare({ owner, page }, url, (tab) =>
    tab.evaluate(`a.removeAttribute("target"); a.download = "a.txt"; b.href = "#"; h.value = "shut";
      i.removeAttribute("srcset"); host.setAttribute("onclick", "");
      document.head.insertAdjacentHTML("beforeend", "<meta name=theme content=dark>");
      document.styleSheets[0].insertRule('img[src*=token] { --ml: "added later" }')`),
  );
  expectAllMatched(seen, [...selectors, "nested", "scoped", "slotted", "host", "added later"]);
  expect(traffic.text).not.toMatch(/tok-in-|handler-code|open-hidden-value|hunter22/);
  expect(traffic.text, "no result spells out a password").not.toMatch(/\d,"\[value\^=\\"h/);
});

test("pseudo-classes that depend on scripts or withheld values", async ({ owner, site, page }) => {
  const selectors = [
    "input:invalid",
    "form:valid",
    "fieldset:has(:invalid)",
    "[type=password]:valid",
    "x-field:invalid",
    "x-field:disabled",
    "x-field:state(--busy)",
    ":placeholder-shown",
    ":out-of-range",
    ":default",
    ":any-link",
    "textarea:not(:empty)",
    "button:not(:defined)",
    "p:read-write",
    "x-field::part(outer):hover",
    "x-field::part(label):state(on)",
    ":target-current",
    "x-field::part(outer):interest-source",
    ":interest-target",
  ];
  const url = site.page(
    "/",
    `<style>${marking(selectors)} nav { scroll-target-group: auto } * { interest-delay: 0s; caret-color: transparent }</style>
     <form id=f1><input id=a placeholder=a><input id=p type=password pattern=[0-9]+ value=1234><button id=go>go</button></form>
     <form id=f2><fieldset id=set><x-field id=x></x-field></fieldset></form><input id=n type=number max=3 value=4>
     <textarea id=t>text</textarea><button id=is is=x-button>is</button><p id=text>text</p>
     <nav><a id=link href="#text">link</a></nav><div id=tip popover=hint>tip</div>
     <input id=one type=file><input id=many type=file multiple><input id=gone type=file>
     <script>
       customElements.define("x-field", class extends HTMLElement {
         static formAssociated = true;
         internals = this.attachInternals();
       });
       customElements.define("x-label", class extends HTMLElement { internals = this.attachInternals() });
       x.attachShadow({ mode: "open" }).innerHTML = '<x-label id=label part=label exportparts="inner: outer"></x-label>';
       const label = x.shadowRoot.firstChild;
       label.attachShadow({ mode: "open" }).innerHTML = "<button id=inner part=inner>inner</button>";
       label.shadowRoot.firstChild.interestForElement = tip;
       x.internals.setValidity({ valueMissing: true }, "Missing");
       function choose(field, ...names) {
         const transfer = new DataTransfer();
         for (const name of names) transfer.items.add(new File([], name));
         field.files = transfer.files;
       }
       choose(one, "WWWWWW.pdf");
       choose(gone, "MMMMMM.pdf");
     </script>`,
  );
  const { seen } = await compare({ owner, page }, url, async (tab) => {
    await tab.hover("#inner");
    await tab.waitForSelector("#tip:popover-open");
    await tab.evaluate(`a.value = "a"; a.setCustomValidity("Taken"); x.setAttribute("disabled", ""); document.designMode = "on";
      x.internals.states.add("--busy"); label.internals.states.add("on"); choose(many, "a", "b", "c"); gone.value = ""`);
    await expect(page.frameLocator("[data-testid=mirror] iframe").locator("#many")).toHaveJSProperty(
      "files.length",
      3,
    );
  });
  expectAllMatched(seen, selectors);
});

test("the top layer keeps its order, anchors and backdrops", async ({ owner, site, page }) => {
  const selectors = [":fullscreen", ":modal", ":popover-open", "[popover=hint]", "div:not([popover])"];
  const url = site.page(
    "/",
    `<style>${marking(selectors)} * { outline: none } [popover] { width: 120px; height: 90px; margin: 0 }
       .anchored { inset: auto; position-area: bottom span-right } ::backdrop { background: #0002 }
       @layer page { #deck { color: blue; padding: 9px } } #deck::backdrop { background: teal }</style>
     <div id=second popover=manual style="inset: 250px 60px; background: red"></div>
     <div id=first popover=manual style="inset: 220px 20px; background: blue"></div>
     <div id=sub popover class=anchored style="background: green"></div>
     <div id=hint popover=hint class=anchored style="background: gold"></div>
     <button id=other popovertarget=menu>other</button><button id=opener style="margin-left: 200px" commandfor=menu command=show-popover>open</button>
     <div id=menu popover class=anchored style="background: pink"><div id=item>item</div></div>
     <div style="transform: scale(.5)"><div id=deck>Slide<dialog id=top2 style="background: lime">Sure?</dialog><dialog id=under>A longer question</dialog></div></div>
     <script>first.showPopover(); second.showPopover(); opener = document.getElementById("opener"); opener.click(); sub.showPopover({ source: item })</script>`,
  );
  const { seen } = await compare({ owner, page }, url, async (tab) => {
    await tab.evaluate(
      "first.hidePopover(); first.showPopover(); menu.hidePopover(); other.click(); hint.showPopover({ source: opener })",
    );
    await expect.poll(() => describe(page)).toEqual(await describe(tab));
    expect(differingPercent(await tab.screenshot(), await page.screenshot())).toBeLessThanOrEqual(0.1);
    await tab.evaluate("first.hidePopover(); second.hidePopover(); deck.requestFullscreen()");
    await tab.evaluate("under.showModal(); top2.showModal()");
  });
  expectAllMatched(seen, selectors);
});

test("highlights, registered properties, sheet sets and a field's selection", async ({
  owner,
  site,
  page,
}) => {
  for (const [name, colour] of Object.entries({ day: "ivory", night: "navy", dusk: "red" })) {
    site.route(`/${name}.css`, (_, response) =>
      response
        .writeHead(200, { "Content-Type": "text/css" })
        .end(`body{background:${colour};--m${name}:"${name}"}`),
    );
  }
  const url = site.page(
    "/",
    `<link id=day rel=stylesheet title=Day href=/day.css><link id=night rel="alternate stylesheet" title=Night href=/night.css>
     <link rel=stylesheet title=Dusk href=/dusk.css><link rel="alternate stylesheet" title=Far href=${site.url("/dusk.css", "other.test")}>
     <style id=narrow>p { --mn: "all media" }</style>
     <style>body, input { font: 40px monospace } ::highlight(a) { background: gold } ::highlight(b) { background: red }
       ::selection { background: lime; color: black } input { outline: none }
       #outer { --msize: 2em; --mcolour: blue; --mlate: 1in; --mlist: 1em 2em; --many: b } #inner { --mcolour: 3px }</style>
     <div id=outer><p id=inner>The harbour opens</p></div><input id=field value="Some text"><input id=mail type=email value=ann@b.test>
     <script>
       const over = (from, to) => { const range = new Range(); range.setStart(inner.firstChild, from); range.setEnd(inner.firstChild, to); return range };
       const [a, b] = [new Highlight(over(0, 7)), new Highlight(over(4, 11))];
       CSS.highlights.set("a", a).set("b", b);
       CSS.registerProperty({ name: "--msize", syntax: "<length>", inherits: false, initialValue: "5px" });
       CSS.registerProperty({ name: "--mcolour", syntax: "<color>", inherits: true, initialValue: "red" });
       CSS.registerProperty({ name: "--mlist", syntax: "<length>+", inherits: true, initialValue: "1px" });
       CSS.registerProperty({ name: "--many", inherits: false, initialValue: "a" });
       const { media } = narrow.sheet;
       const map = outer.attributeStyleMap;
     </script>`,
  );
  const { seen, tab } = await compare({ owner, page }, url, (tab) =>
    tab.evaluate(`a.priority = 1; b.add(over(13, 16)); inner.firstChild.insertData(0, "So ");
      CSS.registerProperty({ name: "--mlate", syntax: "<length> | auto", inherits: false, initialValue: "0px" });
      day.disabled = true; night.disabled = true; night.disabled = false; media.mediaText = "print";
      map.set("margin-left", CSS.px(30)); field.focus(); field.setSelectionRange(1, 7)`),
  );
  expectAllMatched(seen, ["day", "night", "all media"]);

  // No highlight can reach the text of an email field.
  for (const step of ["mail.focus(); mail.select()", "mail.blur()"]) {
    const before = await tab.screenshot();
    await tab.evaluate(step);
    const after = await tab.screenshot();
    expect(differingPercent(before, after), step).toBeGreaterThan(2);
    await expect
      .poll(async () => differingPercent(after, await page.screenshot()), step)
      .toBeLessThanOrEqual(0.1);
  }
});

test("a selection leaves out what cannot be selected", async ({ owner, site, page }) => {
  const link = await owner.makeLink();
  const tab = await owner.open(
    site.page(
      "/",
      `<style>body { font: 40px/46px monospace } ::selection { background: lime; color: black } nav { user-select: none }</style>
      <span id=first>First</span><nav id=menu>Menu <b id=bold>items</b> <i style="user-select:text">free</i></nav><span id=last>Last</span>`,
    ),
  );
  await page.goto(link);
  await expectState(page, "live");
  const drawn = () =>
    page.evaluate(() => {
      const { CSS } = document.querySelector("[data-testid=mirror] iframe").contentWindow;
      return [...(CSS.highlights.get("fsb-selection") ?? [])].join("");
    });
  for (const [bounds, text] of [
    ["first.firstChild, 2, last.firstChild, 2", "rstfreeLa"],
    ["bold.firstChild, 2, last, 1", "freeLast"],
    ["first, 0, bold.firstChild, 3", "First"],
    ["menu, 0, menu, 2", ""],
  ]) {
    await tab.evaluate(`getSelection().setBaseAndExtent(${bounds})`);
    expect(await tab.evaluate(() => String(getSelection()).replace(/\s/g, ""))).toBe(text);
    await expect.poll(drawn).toBe(text);
  }
});

test("a frame that moves to another origin causes no error in the page", async ({ owner, site, page }) => {
  const link = await owner.makeLink();
  const tab = await owner.open(site.page("/", `<iframe srcdoc="<h1>Near</h1>"></iframe>`));
  const errors = [];
  tab.on("pageerror", (error) => errors.push(error.message));
  await page.goto(link);
  const heading = mirror(page).frameLocator("iframe").locator("h1");
  await expect(heading).toHaveText("Near");
  await tab.evaluate(
    (url) => frames[0].location.assign(url),
    site.page("/far", "<h1>Far</h1>", "other.test"),
  );
  await expect(heading).toHaveText("Far");
  expect(errors).toEqual([]);
});

test("the top layer's order is found where a modal dialog makes the rest inert", async ({
  owner,
  site,
  page,
}) => {
  const url = site.page(
    "/",
    `<style>dialog, [popover] { margin: 0; width: 200px; height: 200px; outline: none } ::backdrop { background: #0003 }</style>
     <div id=above popover=manual style="inset: 90px; background: red"></div>
     <dialog id=modal style="inset: 60px; background: blue"></dialog>
     <div id=below popover=manual style="inset: 30px; background: green"></div>
     <div id=host></div><dialog id=last style="inset: 150px; background: gold"></dialog>
     <script>below.showPopover(); modal.showModal(); above.showPopover()</script>`,
  );
  await compare({ owner, page }, url, (tab) =>
    tab.evaluate(`host.attachShadow({ mode: "open" }).innerHTML = "<dialog style='padding: 99px; outline: none'></dialog>";
      host.shadowRoot.firstChild.showModal(); last.showModal()`),
  );
});

test("a selection of several lines in a frame, and a scrolled foreignObject", async ({
  owner,
  site,
  page,
}) => {
  const inner =
    "<textarea id=field rows=3 style='font: 28px/44px monospace; outline: none'>Some lines\nof\ntext</textarea>";
  const url = site.page(
    "/",
    `<iframe id=frame width=500 height=200 srcdoc="${inner}"></iframe>
    <svg><foreignObject id=box width=99 height=99 style="overflow: hidden"><p id=tall style="height: 400px"></p></foreignObject></svg>
    <script>box.scrollTop = 200</script>`,
  );
  await compare({ owner, page }, url, (tab) => tab.frameLocator("#frame").locator("#field").selectText());
});

test("document modes, languages and policies", async ({ owner, site, page }) => {
  const serve = (path: string, type: string, body: string, headers = {}) =>
    site.route(path, (_, response) =>
      response.writeHead(200, { "Content-Type": type, ...headers }).end(body),
    );
  const cell =
    '<table id=table><tr><td><img width=20 height=20 src="data:image/svg+xml,<svg xmlns=%22http://www.w3.org/2000/svg%22/>"></table>';
  serve(
    "/limited",
    "text/html",
    `<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "x">${cell}`,
  );
  serve(
    "/german",
    "text/html",
    `<!doctype html><style>${marking([":lang(de)", ":root:not([lang])"])}</style><q id=q>q</q>`,
    {
      "Content-Language": "de",
    },
  );
  serve(
    "/frames",
    "text/html",
    '<frameset id=set cols="30%,*"><frame id=left src=/german><frame id=right src=/limited></frameset>',
  );
  serve(
    "/strict",
    "text/html",
    `<!doctype html><style>p { color: red }</style><link rel=stylesheet href=${site.url("/linked.css", "other.test")}><p id=refused style="display: none">refused</p><p id=set>set</p>
     <script>set.style.marginLeft = "30px"</script>`,
    { "Content-Security-Policy": "style-src 'none'" },
  );
  const xmlSelectors = ["Note", "div", "x|item", "[x|kind=a]", "[dataKind]", "p:not([dir=LTR])"];
  serve("/linked.css", "text/css", 'body { --mp: "instruction" }');
  serve(
    "/xhtml",
    "application/xhtml+xml",
    `<?xml-stylesheet href="/linked.css"?><html xmlns="http://www.w3.org/1999/xhtml" xmlns:y="urn:x"><head>
     <style>@namespace x "urn:x"; ${marking([...xmlSelectors, "P", "note"])}</style></head>
     <body><Note id="note">note</Note><DIV id="upper" HIDDEN="">upper</DIV><div id="lower" y:kind="a" dataKind=""/>
     <y:item id="item">item</y:item><p id="p" dir="ltr">p</p></body></html>`,
  );
  const frames = ["limited", "frames", "strict", "xhtml"].map(
    (name) => `<iframe id=${name} src=/${name} width=280></iframe>`,
  );
  const { seen } = await compare({ owner, page }, site.page("/", frames.join("")), (tab) =>
    tab.evaluate(`{ const { refused, set } = strict.contentWindow;
      refused.style.marginTop = "40px"; set.setAttribute("style", "display: none") }`),
  );
  expectAllMatched(seen, [...xmlSelectors, "instruction", ":lang(de)", ":root:not([lang])"]);
});

test("media queries, masked fields and secret selections", async ({ owner, site, page }) => {
  await owner.change({ maskSelectors: [".private"] });
  const link = await owner.makeLink();
  const queries = [
    "(prefers-reduced-motion)",
    "(prefers-contrast: more)",
    "(min-width: 600px)",
    "(400px < width <= 38em)",
  ];
  const css = queries.map((query, i) => `@media ${query} { p { --m${i}: "${query}" } }`).join("");
  const tab = await owner.open(
    site.page(
      "/",
      `<style>${css} [data-owes^="9"] { color: red }</style><p id=p>p</p><input id=secret type=password value=12345678>
       <div class=private data-owes=900><input id=file type=file></div>`,
    ),
  );
  await tab.setViewportSize(SIZE);
  await tab.emulateMedia({ reducedMotion: "reduce", contrast: "more" });
  await tab.setInputFiles("#file", {
    name: "diagnosis.pdf",
    mimeType: "application/pdf",
    buffer: Buffer.from("x"),
  });
  await tab.evaluate("secret.focus(); secret.select()");
  const traffic = recordTraffic(page);
  await page.goto(link);
  await expectState(page, "live");
  const mirror = page.frameLocator("[data-testid=mirror] iframe");
  await expect(mirror.locator("#file")).toHaveValue(/\\\*{13}$/);
  // A phone's mirror is this much narrower than a page with a classic scrollbar.
  await page.addStyleTag({ content: "[data-testid=mirror] iframe { width: 585px !important }" });
  expectAllMatched((await describe(page)).join(), queries);
  expect(traffic.text).not.toMatch(/diagnosis|\[18,[1-9]|\[35,/);
});
