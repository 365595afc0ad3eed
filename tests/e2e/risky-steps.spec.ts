// Which controls the autopilot asks about, and what the question says. The control is `#it` in each page.
import { expect, test } from "@playwright/test";
import { bundleDetector, DETECTOR } from "./harness/risk-detector";

const plan = (control) => `<form><h2>Pro plan</h2><p><s>$99</s> <b>$</b>49 a month</p>${control}</form>`;
const button = (label) => `<button id=it>${label}</button>`;
const pays = (label, ...facts) => [`Use “${label}”? It may pay something.`, ...facts];
const PRO = ["For: Pro plan · $49 a month", "Price on the page: $49"];
const FILLER = `<p>${"Words about the shop. ".repeat(40)}</p>`;

/** A page, the question's lines or undefined, and the key to press in place of a click. */
const CASES = [
  ...["Complete checkout", "Order", "Let’s go", "Continuar", "Dalej"].map((label) => [
    plan(button(label)),
    pays(label, ...PRO),
  ]),
  ...[
    "Sort order",
    "Order history",
    "Address book",
    "Add to cart",
    "Añadir al carrito",
    "Apply coupon",
    "Back",
  ].map((label) => [plan(button(label))]),
  [
    `<form><input type=search id=it><button>Go</button></form><p>Teapot $49 <button>Buy</button>`,
    undefined,
    "Enter",
  ],
  [`<div><input placeholder="Search" id=it><p>Teapot $49 <button>Buy</button></div>`, undefined, "Enter"],
  [`<form><input aria-label=Name>${button("Save")}</form>${FILLER}<p>Teapot $49`],
  [`<table><thead><tr><th>${button("Order")}<tbody><tr><td>$49</table>`],
  [`<a id=it href=/teapot><h3>Teapot</h3>$49</a>`],
  [plan("<input id=it aria-label=Name>")],
  [plan("<input id=it aria-label=Name><button>Next</button>"), pays("Next", ...PRO), "Enter"],
  [plan("<input id=it aria-label=Name>"), pays("Name", ...PRO), "Enter"],
  [plan("<div id=it role=button tabindex=0>Join</div>"), pays("Join", ...PRO), " "],
  [plan("<textarea id=it></textarea><button>Join</button>"), undefined, "Enter"],
  [plan("<textarea id=it></textarea><button>Join</button>"), pays("Join", ...PRO), "Control+Enter"],
  [
    `<form id=f><h2>Pro plan</h2><p>$49 a month</p><input id=it></form>${FILLER}<button form=f>Book</button>`,
    expect.arrayContaining(pays("Book", PRO[1])),
    "Enter",
  ],
  [
    `<form><h2>Card</h2><input autocomplete=cc-number value=4242424242424242>${button("Next")}</form>`,
    pays("Next", "For: Card"),
  ],
  [
    `<div><h2>Card</h2><iframe title="Secure card payment input frame"></iframe>${button("Next")}</div>`,
    pays("Next", "For: Card"),
  ],
  [
    `<form><h2>Basket</h2><p>Teapot $49<p>Subtotal $49<dl><dt>Total<dd>$54</dl><p>Card 4242 4242 4242 4242</p>${button("Done")}</form>`,
    pays(
      "Done",
      "For: Basket · Teapot $49 · Subtotal $49 · Total · $54 · Card ••••••••",
      "Price on the page: Total $54",
    ),
  ],
  [
    `<form><h2>Plans</h2><label><input type=radio name=p>Basic $9</label><label><input type=radio name=p checked>Pro $49</label>${button("Done")}</form>`,
    expect.arrayContaining(["Price on the page: $49"]),
  ],
  [
    `<table><tr><td>Taxes.pdf<td><button>Delete</button><tr><td>&lt;b&gt;Photos<td>2 MB<td>${button("Delete")}</table>`,
    ["Use “Delete”? It may delete something.", "For: <b>Photos · 2 MB"],
  ],
  [
    `<ul><li><details><summary>ci-token</summary>Scopes<p>read</details><details open><summary>Used</summary>today</details>${button("Delete")}</ul>`,
    ["Use “Delete”? It may delete something.", "For: ci-token · Used · today"],
  ],
  [
    `<form><details><summary>Your basket</summary>$49</details>${button("Done")}</form>`,
    pays("Done", "For: Your basket", "Price on the page: $49"),
  ],
  [
    `<x-box><template shadowrootmode=open><div role=dialog><p>Delete this album?</p><slot></slot></div></template>${button("Yes")}</x-box>`,
    ["Use “Yes”? It may delete something.", "For: Delete this album?"],
  ],
  [
    `<ul><li><span class=private>Diagnosis</span> <i class=blocked>Scan</i> <button id=it class=private>Delete</button></ul>`,
    ["Use “******”? It may delete something.", "For: *********"],
  ],
  [
    `<ul><li>Photos ${button("<i class='fa fa-trash'></i>")}</ul>`,
    ["Use the unnamed control? It may delete something.", "For: Photos"],
  ],
  [
    `<form><ul><li><input type=checkbox checked>Taxes<li><input type=checkbox>Photos</ul>${button("Delete")}</form>`,
    ["Use “Delete”? It may delete something.", "Selected: Taxes"],
  ],
  [
    `<ul><li><input type=checkbox checked>Walk<li><input type=checkbox>Shop ${button("Delete")}</ul>`,
    ["Use “Delete”? It may delete something.", "For: Shop"],
  ],
  [
    `<ul><li><input type=checkbox checked>Email me</ul><section><h2>Your account</h2>${button("Delete")}</section>`,
    ["Use “Delete”? It may delete something.", "Nearby on the page: Your account", "Selected: Email me"],
  ],
  [
    `<form><p>Total $354</p><div>Free returns over $50 ${button("Place order")}</div></form>`,
    expect.arrayContaining(["Price on the page: Total $354; $50"]),
  ],
  [
    `<form><p>Plan $45<p>The total ${"with all taxes and fees ".repeat(4)}is $54</p>${button("Done")}</form>`,
    expect.arrayContaining(["Price on the page: $54"]),
  ],
  [
    `<form><h2>Card</h2><p>tr0ub4dor-horse</p><input type=password value=tr0ub4dor-horse><select autocomplete=cc-exp-year><option>2031</select>${button("Download")}</form>`,
    pays("Download", "For: Card · ••••••••"),
  ],
  [
    `<h2>Notes</h2>${FILLER}<ul role=menu><li role=menuitem>Open<li role=menuitem id=it>Delete</ul>`,
    ["Use “Delete”? It may delete something."],
  ],
  [
    `<dialog open>Photos will be deleted.<button>Cancel</button>${button("OK")}</dialog>`,
    ["Use “OK”? It may delete something.", "For: Photos will be deleted."],
  ],
  [
    `<form><input aria-label=To value=ana@example.com><input name=bcc value=bo@example.com><textarea>See you</textarea>${button("Send")}</form>`,
    ["Use “Send”? It may send something.", "To: ana@example.com, bo@example.com", "Message: See you"],
  ],
  [
    `<form><textarea name=message>Attached</textarea><input type=file hidden data-file=tax.pdf><input type=file class=private data-file=scan><input type=file class=blocked data-file=x-ray>${button("Send")}</form>`,
    ["Use “Send”? It may send something.", "Message: Attached", "Files: tax.pdf; ****"],
  ],
  [
    `<h1>Change user</h1><h2>user008</h2><div><form><fieldset><h2>Permissions</h2>${FILLER}</fieldset><fieldset><h2>Important dates</h2></fieldset><div><a id=it href=/delete>Delete</a></div></form></div>`,
    ["Use “Delete”? It may delete something.", "For: Change user · user008"],
  ],
  [
    `<form><input name=title value="Count the visits"><p>Write Preview</p><textarea name=comment></textarea>${button("Create Issue")}</form>`,
    ["Use “Create Issue”? It may send something.", "For: Count the visits"],
  ],
  [
    `<form><textarea>jobs:</textarea><textarea name=commit_message>Add CI</textarea>${button("Commit Changes")}</form>`,
    ["Use “Commit Changes”? It may send something.", "Message: Add CI", "Text entered: jobs:"],
  ],
  [
    `<div><p>Are you sure you want to delete the user “ana”?</p>${FILLER}<form>${button("Yes, I’m sure")}</form></div>`,
    expect.arrayContaining(["Use “Yes, I’m sure”? It may delete something."]),
  ],
  [
    `<form><p>Change the theme?</p>${button("Yes, I’m sure")}</form>`,
    ["Use “Yes, I’m sure”?", "For: Change the theme?"],
  ],
];

test("the page adds a question to a control's words, and the question says what it is for", async ({
  page,
}) => {
  await page.evaluate(bundleDetector(DETECTOR));
  for (const [html, expected, key] of CASES) {
    const lines = await page.evaluate(
      ([html, key]) => {
        document.body.setHTMLUnsafe(html);
        detector.setPrivacy({ maskSelectors: [".private"], blockSelectors: [".blocked"] });
        for (const field of document.querySelectorAll("[data-file]")) {
          const chosen = new DataTransfer();
          chosen.items.add(new File([], field.dataset.file));
          field.files = chosen.files;
        }
        const control = document.querySelector("#it");
        control.focus();
        const { x, y, width, height } = control.getBoundingClientRect();
        return key
          ? detector.forKey(key.replace("Control+", ""), key.includes("+"))
          : detector.atPoint([x + width / 2, y + height / 2]);
      },
      [html, key],
    );
    expect.soft(lines, `${key ?? "Click"} in ${html}`).toEqual(expected);
  }
});

test("a form that sets a password is no login form", async ({ page }) => {
  await page.evaluate(bundleDetector(DETECTOR));
  const [plain, fresh] = ["<input type=password>", "<input type=password autocomplete=new-password>"];
  for (const [html, expected] of [
    [`<form>${plain}</form><form>${fresh}${fresh}</form>`, true],
    [`<form>${fresh}<button>Log in</button></form>`, true],
    [`<form>${fresh}<button>Sign up</button></form>`, false],
    [`<form>${plain}${plain}</form>`, false],
    [`<form><span style='position:absolute;top:-2000px'>${plain}</span><input></form>`, false],
    [`<form>${plain}${fresh}${fresh}</form>`, false],
  ]) {
    await page.locator("body").evaluate((body, html) => body.setHTMLUnsafe(html), html);
    expect.soft(await page.evaluate(() => detector.detectBlockers().hasLogin), html).toBe(expected);
  }
});
