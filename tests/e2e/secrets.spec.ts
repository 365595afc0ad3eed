// Secrets that only a label, a card's digits, a copy or an address gives away: none reaches a viewer.
import { PNG } from "pngjs";
import { expect, expectState, mirror, recordTraffic, test } from "./harness";

const DOTS = "••••••••";
const shadow = (html: string) => `<template shadowrootmode=open>${html}</template>`;

/** Opens a page under watch. `type` waits after each key until the mirror has caught up, so every step is sent. */
async function watched({ owner, site, page }, html: string, path = "/") {
  const link = await owner.makeLink();
  site.page(path.replace(/[?#].*/, ""), `<meta charset=utf-8>${html}<hr><p id=step></p>`);
  const tab = await owner.open(site.url(path));
  const traffic = recordTraffic(page);
  await page.goto(link);
  await expectState(page, "live");
  let steps = 0;
  async function caughtUp() {
    const mark = `step${"abcdefghij"[steps % 10]}${"z".repeat(steps++ / 10)}.`;
    await tab.evaluate((text) => document.getElementById("step").replaceChildren(text), mark);
    await expect.poll(() => traffic.text.includes(mark), { intervals: [10] }).toBe(true);
  }
  async function type(selector: string, text: string) {
    await tab.focus(selector);
    for (const key of text) {
      await tab.keyboard.type(key);
      await caughtUp();
    }
  }
  return { tab, traffic, type, caughtUp, shown: (selector: string) => mirror(page).locator(selector) };
}

test("a field is secret by any kind of label, and ordinary fields stay readable", async ({
  owner,
  site,
  page,
}) => {
  const secret = [
    "<label for=a>Card number</label><input id=a>",
    "<label>Your PIN <a href=#>Help</a><input></label>",
    "<input aria-label=Sicherheitscode>",
    "<input aria-labelledby=b><i id=b>Recovery code</i>",
    "<input title=CVN>",
    "<input placeholder=验证码 oninput=\"placeholder=''\">",
    "Mot de passe : <input>",
    "<table><tr><td>Security <b>code</b> *<td><input placeholder=123></table>",
    "<div><input><label>One-time code</label></div>",
    "<div><b>CVV2</b><small>On the back</small><input></div>",
    "<label>API key <textarea></textarea></label>",
    "<div contenteditable aria-label='Access token'></div>",
    "<x-field label=Passcode><template shadowrootmode=open><input></template></x-field>",
    "<div><input placeholder=' '><span>Código de seguridad</span></div>",
    "<div><div><input><svg></svg></div><label>Kennwort</label></div>",
    `<x-field>${shadow("<div><slot name=label></slot></div><div><input></div>")}<b slot=label>PIN</b></x-field>`,
    `<x-field label=CVC>${shadow(`<x-input>${shadow("<input>")}</x-input>`)}</x-field>`,
    `<x-label>${shadow("<b>Backup code</b>")}</x-label><input>`,
    "<input placeholder='MM / YY'>",
    "<input id=newpassword>",
  ];
  const ordinary = [
    ...["Postal code", "Pin to top", "Promo code", "Name on card"].map(
      (text) => `<label>${text}<input></label>`,
    ),
    "<h2>Passwords</h2><input type=search>",
    "<input id=resetPasswordEmail>",
    "<div><select></select><span>CVV</span></div><div><input><span>City</span></div>",
    "<div><input><small>Others see this, so it should not be your password</small></div>",
    `<x-field>${shadow("Shipping <input>")}</x-field>`,
    "<h2>Reset password</h2><input placeholder=ann@a.test>",
    "<p>What was the password for the shop that we used last year?</p><div contenteditable></div>",
  ];
  const sections = (kind, list) => list.map((html) => `<section class=${kind}>${html}</section>`).join("");
  const frames = `<p>Security code <iframe srcdoc="<input>"></iframe><iframe src="${site.page("/field", "<input aria-label=CVC>", "pay.test")}"></iframe>`;
  const boxes = `<p id=boxes>Check your phone ${"<input maxlength=1>".repeat(6)}</p>`;
  const { tab, traffic, caughtUp, shown } = await watched(
    { owner, site, page },
    sections("secret", secret) + sections("plain", ordinary) + frames + boxes,
  );
  const fields = (kind) =>
    tab.locator(`.${kind} :is(input,textarea,[contenteditable]), .${kind} x-field input`).all();
  for (const [at, field] of (await fields("secret")).entries()) await field.fill(`hush${at}`);
  for (const [at, field] of (await fields("plain")).entries()) await field.fill(`plain${at}`);
  for (const frame of tab.frames().slice(1)) await frame.fill("input", "hush99");
  for (const at of [0, 1])
    await expect(shown("iframe").nth(at).contentFrame().locator("input")).not.toHaveValue("");
  for (const box of await tab.locator("#boxes input").all()) await box.fill("Ω");
  await caughtUp();
  expect(await fields("secret")).toHaveLength(secret.length);
  expect(traffic.text.match(/hush\d+|Ω/g)).toBeNull();
  expect(new Set(traffic.text.match(/plain\d+/g)).size).toBe(ordinary.length);
  await expect(shown(".secret [contenteditable]")).toHaveText(DOTS);
});

test("a card number is hidden while it is typed, and other numbers come back", async ({
  owner,
  site,
  page,
}) => {
  const boxes = "<input maxlength=4 oninput='value.length > 3 && nextElementSibling?.focus()'>-".repeat(4);
  const echo = `oninput="setAttribute('value', value); nextSibling.textContent = value"`;
  const { tab, traffic, type, shown } = await watched(
    { owner, site, page },
    `<p>A<input id=card ${echo}><b></b><p>B<input id=other ${echo}><b id=copy></b><p>Order<input id=order>
     <p id=boxes>C${boxes}<p id=bare>D<input placeholder=Holder>${boxes}<input maxlength=2><input maxlength=2>
     <p id=printed><b>5555</b> <b>3412</b> <b>4444</b> <b>1115</b></p><table><tr id=sums><td>4242<td>4242<td>4242<td>4242</table>`,
  );
  await expect(shown("#printed")).toHaveText("**** **** **** ****");
  await expect(shown("#sums")).toHaveText("4242".repeat(4));
  await type("#card", "5105-1051-0510-5100");
  await type("#boxes input", "4012888888881881");
  await type("#bare [maxlength] >> nth=0", "6011000990139424");
  expect(traffic.text).not.toMatch(/5105-105|"888|"188|"000|"901|"942/);
  await type("#other", "4155550");
  await expect(shown("#other")).toHaveValue(DOTS);
  await tab.fill("#order", "4000123456");
  await expect(shown("#order")).toHaveValue("4000123456");
  await expect(shown("#other")).toHaveValue("4155550");
  await expect(shown("#copy")).toHaveText("4155550");
  await expect(shown("#card")).toHaveValue(DOTS);
});

const COPIES = `<p id=unrelated>Flight 739 leaves at 7</p><table><tr><td id=cell>739</table>
  <p>Password <input id=pw type=password oninput="live.textContent = live.dataset.copy = value"><p id=live></p>
  <p>Card number <input id=card oninput="[...value].forEach((digit, at) => { digits.children[at].textContent = digit }); groups.textContent = value.padEnd(16, '#').replace(/.{4}/g, '$& ')">
  <p id=digits>${"<i>#</i>".repeat(16)}</p><p id=groups></p>
  <p>CVC <input id=cvc oninput="back.textContent = value.padEnd(3, '*')"><p id=back></p><div id=review></div>`;

test("a secret stays hidden wherever the page copies it", async ({ owner, site, page }) => {
  const { tab, traffic, type, caughtUp, shown } = await watched({ owner, site, page }, COPIES);
  await type("#pw", "Ωx!9Ωk2");
  await type("#card", "5105105105105100");
  await type("#cvc", "739");
  await tab.evaluate(`
    review.innerHTML = '<p>Pay with ' + card.value.replace(/.{4}/g, '$& ') + ', code ' + cvc.value + '</p><dl><dt>CVC<dd>' + cvc.value + '</dl><p id=later>Gate 739 is open</p>';
    review.append(Object.assign(document.createElement('span'), { textContent: pw.value }));
    pw.replaceWith(Object.assign(document.createElement('input'), { id: 'plain', value: pw.value }));
    card.remove(); cvc.remove()`);
  await caughtUp();
  await type("#plain", "Ω");
  expect(traffic.text).not.toMatch(/Ω|5105 10|"7\*\*"|"73\*"|code 739|\[4,\d+,"(\d|739)"\]/);
  await expect(shown("#review")).toContainText(`Pay with ${DOTS} , code ${DOTS}CVC${DOTS}Gate 739 is open`);
  await expect(shown("#digits")).toHaveText("•".repeat(16));

  await page.reload();
  await expectState(page, "live");
  await expect(shown("#unrelated")).toHaveText("Flight 739 leaves at 7");
  await expect(shown("#cell")).toHaveText("739");
  expect(traffic.text).not.toMatch(/Ω|5105 10|code 739/);
});

test("an agent's screenshot paints out what the mirror withholds", async ({ site, agent }) => {
  const style =
    "<style>body{margin:0}body>*{display:block;box-sizing:border-box;margin:0;height:40px;width:400px;color:red;font:bold 30px sans-serif}</style>";
  const url = site.page(
    "/",
    `${style}<input aria-label="API key" value=Zq81Lm40><p>Zq81Lm40</p><input value="4242 4242 42"><p>4242 4242 42</p>
     <div contenteditable aria-label=PIN>7391</div><p>a.test/?token=c5rf81Lm</p><p>Ordinary text</p>`,
  );
  await agent.call("navigate", { url });
  const { content } = await agent.raw("capture_screenshot", { wait_ms: 0 });
  const image = PNG.sync.read(Buffer.from(content[1].data, "base64"));
  const rowsWithRed = new Set<number>();
  for (let at = 0; at < image.data.length; at += 4)
    if (image.data[at] > 200 && image.data[at + 1] < 80)
      rowsWithRed.add(Math.floor(at / 4 / image.width / 40));
  expect([...rowsWithRed]).toEqual([6]);
  const editor = JSON.stringify(await agent.call("get_text", { selector: "[contenteditable]" }));
  expect(editor).toContain(DOTS);
});

test("tokens in the address, the title, links and media reach no viewer", async ({
  owner,
  site,
  page,
  watch,
}) => {
  const path = "/reset/hushA81Lm40x?q=tea&access_token=hushB81Lm40x#id_token=hushC81Lm40x";
  let loads = 0;
  const html = `<script>document.title = location.href</script><a href="/out?next=%2F%3Fsig%3DhushD81Lm40x&page=2">https://a.test/?token=hushE81Lm40x</a>
    <q cite="https://ann:hushF@a.test/" data-url="/x?apiKey=hushG">Your token is hushB81Lm40x</q><video src="/v.webm?access_token=hushH"></video>`;
  site.route("/reset/hushA81Lm40x", (_, response) => {
    loads++;
    response.writeHead(200, { "Content-Type": "text/html" }).end(html);
  });
  const tab = await owner.open(site.url(path));
  const traffic = recordTraffic(page);
  await watch();
  await page.getByRole("button", { name: "Take control" }).click();
  const address = page.getByLabel("Address");
  await expect(address).toHaveValue(site.url(path.replace(/hush\w+/g, "[redacted]")));
  await expect(mirror(page).locator("a")).toHaveAttribute("href", "/out?next=%2F%3Fsig%3D[redacted]&page=2");
  await expect.poll(() => traffic.text).toContain('"type":"tabs"');

  await address.press("Enter");
  await expect.poll(() => loads).toBe(2);
  await address.fill(`${await address.inputValue()}&more`);
  await address.press("Enter");
  await expect(page.getByText("Part of that address is hidden")).toBeVisible();
  expect(tab.url()).toBe(site.url(path));
  expect(traffic.text.match(/hush\w/g)).toBeNull();
});
