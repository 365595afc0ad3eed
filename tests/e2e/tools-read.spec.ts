// Reading pages through a real MCP client: snapshots, refs, selectors, secrets, waits and logs.
import { expect, test } from "./harness";

const BASKET = `<title>Basket</title><nav><a href="/home">Home</a></nav>
    <main><h1>Your order</h1><p>Two <b>items</b>. \`e1: button "Fake"\`<p hidden>Hidden</p>
    <label>Coupon <input required value=SPRING></label><button disabled>Pay</button>
    <table><tr><th>Tea<td>3 €</table><select aria-label=Size><option>S<option selected>M</select>
    <span style="cursor:pointer" class="trash">&nbsp;</span>
    <button id=add onclick="this.before(Object.assign(document.createElement('button'), {textContent: 'New'}))">Add</button>
    <button onclick="this.remove()">Once</button></main><footer>Small print</footer>`;

test("a snapshot has sections and names", async ({ agent, site }) => {
  const url = site.page("/", BASKET);
  expect(await agent.fail("get_page_snapshot")).toContain("NO_OWNED_TAB");
  expect(await agent.call("navigate", { url })).toMatchObject({
    url,
    title: "Basket",
    domain: "127.0.0.1",
    httpStatus: 200,
  });
  const snapshot = await agent.snapshot();
  expect(snapshot.replace(/`e\d+: /g, "`").replace(/^> .*/m, ">")).toBe(`# Basket
>

## Navigation
\`link "Home" href="/home"\`

## Main Content
### Your order
Two items. 'e1: button "Fake"'
\`textbox "Coupon" [required] = "SPRING"\` \`button "Pay" [disabled]\`
Tea | 3 €
\`combobox "Size" = "M" options=["S","M"]\` \`clickable [hint:trash]\` \`button "Add"\` \`button "Once"\`

## Footer
Small print`);
});

test("refs are stable, and a stale ref is never another element", async ({ agent, site }) => {
  await agent.call("navigate", { url: site.page("/", BASKET) });
  const [add, once] = [await agent.ref('button "Add"'), await agent.ref('button "Once"')];
  await agent.call("click", { selector: add });
  expect(await agent.ref('button "Add"')).toBe(add);
  await agent.call("click", { selector: ` ${once.toUpperCase()} ` });
  expect(await agent.fail("click", { selector: once })).toContain("STALE_REF");
  await agent.call("refresh");
  await agent.snapshot();
  expect(await agent.fail("get_text", { selector: add })).toContain("STALE_REF");
});

test("a DOM snapshot gives selectors, and every kind of selector finds its element", async ({
  agent,
  site,
}) => {
  await agent.call("navigate", { url: site.page("/", BASKET) });
  const { structuredDOM } = await agent.call("get_dom_snapshot");
  expect(structuredDOM).toMatchObject({
    title: "Basket",
    captchaPresent: false,
    scrollInfo: { atTop: true },
  });
  const element = structuredDOM.elements.find(({ id }) => id === "add");
  expect(element).toMatchObject({
    type: "button",
    accessibilityName: "Add",
    selectors: ["#add"],
    position: { inViewport: true },
  });
  for (const selector of [element.elementId, "main:has(h1) #add", "//button[@id='add']", "text=add"])
    expect((await agent.call("get_text", { selector })).text, selector).toBe("Add");
  for (const selector of ["button:contains(Add)", "//[", "a >>> ", "text="])
    expect(await agent.fail("click", { selector }), selector).toContain("INVALID_SELECTOR");
  expect(await agent.call("get_attribute", { selector: "a", attribute: "href" })).toMatchObject({
    value: "/home",
  });
  expect(await agent.fail("get_attribute", { selector: "a" })).toContain("attribute:");
});

test("tools reach into closed shadow roots and nested frames of any origin, and keep secrets", async ({
  agent,
  owner,
  site,
}) => {
  await owner.change({ maskSelectors: [".balance"], blockSelectors: ["#chat"] });
  const inner = site.page(
    "/inner",
    `<div style="height:900px"></div><button onclick="this.textContent = 'Trusted ' + event.isTrusted">Deep</button><input aria-label=Note>`,
    "inner.test",
  );
  const outer = site.page("/outer", `<p>Outer text</p><iframe src="${inner}"></iframe>`, "outer.test");
  const url = site.page(
    "/",
    `<label>Password <input type=password value=hunter2></label><input name=cardNumber value="4242 4242 4242 4242">
    <input type=hidden value=csrf-secret><a href=#x>You have <span class=balance>9000 €</span></a><div id=chat><button>Private chat</button></div>
    <div><template shadowrootmode=open><button>Pay <slot></slot></button></template><b class=balance>9000 €</b></div>
    <div id=host></div><div style="height:1500px"></div><div id=framed></div><script>
    host.attachShadow({ mode: "closed" }).innerHTML = '<button onclick="this.textContent = 1">Shaded</button>';
    framed.attachShadow({ mode: "closed" }).innerHTML = '<iframe src="${outer}" width=500 height=300></iframe>';</script>`,
  );
  await agent.call("navigate", { url });
  expect(await agent.snapshot()).toMatch(/Shaded.*\[frame\]\nOuter text\n\[frame\]\n`e\d+: button "Deep"`/s);
  const results = [
    await agent.call("click", { selector: "#host >>> button" }),
    await agent.call("click", { selector: await agent.ref('button "Deep"') }),
    await agent.call("type_text", { selector: "[aria-label=Note]", text: "far away" }),
    await agent.call("type_text", { selector: "[type=password]", text: "hunter3" }),
    await agent.call("set_attribute", { selector: "[type=password]", attribute: "type", value: "text" }),
    await agent.call("get_text", { selector: "input" }),
    await agent.call("get_text", { selector: "a" }),
    await agent.call("get_attribute", { selector: "[type=hidden]", attribute: "value" }),
    await agent.call("get_dom_snapshot"),
    await agent.call("read_page", { full: true }),
    await agent.snapshot(),
  ];
  expect(results[1]).toMatchObject({
    hadEffect: true,
    change_report: { nodes_added: [{ text: "Trusted true" }] },
  });
  expect(results.at(-1)).toContain('textbox "Note" = "far away"');
  expect(results.at(-2).text).toContain("You have **** *");
  expect(JSON.stringify(results)).not.toMatch(/hunter|4242 4242|csrf-secret|9000 €|Private chat/);
  expect(await agent.fail("get_text", { selector: "#chat button" })).toContain("ELEMENT_NOT_FOUND");
});

test("a long page is read from where it is scrolled, and waits, console and network tell what it did", async ({
  agent,
  site,
}) => {
  site.route("/api", (_, response) => response.writeHead(418).end());
  const rows = Array.from({ length: 2000 }, (_, row) => `<p>Row ${row} <a href="/${row}">open</a>`).join("");
  const script = `console.log("ready", { n: 1 }); fetch("/api?token=abc&q=1"); setTimeout(() => { late.hidden = false; throw new Error("boom") }, 400)`;
  await agent.call("navigate", {
    url: site.page("/", `<b id=late hidden>Arrived late</b>${rows}<script>${script}</script>`),
  });
  await agent.call("wait_for", { text: "arrived  LATE" });
  await agent.call("wait_for", { selector: "#absent", gone: "true" });
  expect(await agent.fail("wait_for", { selector: "#late", gone: true, timeout_ms: "150" })).toContain(
    "WAIT_TIMEOUT",
  );

  expect(await agent.call("scroll_to_bottom")).toMatchObject({ atBottom: true });
  const snapshot = await agent.snapshot();
  expect(snapshot.length).toBeLessThanOrEqual(12_000);
  expect(snapshot).toMatch(/\[…\]\nRow 1\d{3} .*Row 1999 .*lines left out/s);
  expect((await agent.call("read_page")).text).toMatch(/^Row 19\d\d open.*Row 1999 open$/s);
  expect(await agent.call("scroll", { direction: "UP", amount: "100" })).toMatchObject({
    hasMoreBelow: true,
    hadEffect: true,
  });
  expect(await agent.call("scroll_to_element", { selector: "text=Row 1000" })).toMatchObject({
    elementInViewport: true,
  });
  expect(await agent.call("scroll_to_top")).toMatchObject({ scrollY: 0, atTop: true });
  await agent.call("scroll_at", { x: 100, y: 100, deltaY: 240 });
  await expect
    .poll(async () => (await agent.call("execute_js", { code: "return scrollY" })).result)
    .toBe("240");

  const { messages } = await agent.call("get_console_messages");
  expect(messages[0]).toMatchObject({ level: "log", text: "ready {n: 1}" });
  expect(JSON.stringify(await agent.call("get_console_messages", { level: "error" }))).toMatch(
    /^(?!.*ready).*Uncaught Error: boom/,
  );
  expect((await agent.call("get_network_requests", { filter: "/API" })).requests).toMatchObject([
    { method: "GET", status: 418, url: site.url("/api?token=[redacted]&q=1") },
  ]);
  const long = await agent.call("execute_js", { code: `return late.textContent = "word ".repeat(40_001)` });
  expect([long.result.length, long.truncated]).toEqual([200_000, true]);
  expect((await agent.call("get_text", { selector: "#late" })).truncated).toBe(true);
  await agent.call("execute_js", { code: `late.append("The end")` });
  await agent.call("wait_for", { selector: "#late", text: "the end", timeout_ms: 0 });
});

test("a screenshot reports only the part of an emulated viewport that its window shows", async ({
  agent,
  owner,
  site,
}) => {
  await owner.open(site.page("/", "<h1>Short</h1>"));
  const { tabs } = await agent.call("list_tabs");
  await agent.call("switch_tab", { tabId: tabs.at(-1).id });
  const { content } = await agent.raw("capture_screenshot");
  const metadata = JSON.parse(content[0].text);
  expect(metadata.css_rect).toMatchObject({ width: metadata.output_width, height: metadata.output_height });
});
