// Which words are risky, what a question about a script or a dialog shows, and how a model declares a risk.
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createQuestion } from "../../extension/background/dispatch/approvals";
import { approvalOptions, riskArgument } from "../../extension/background/features/autopilot/risky-steps";
import {
  MAX_SHOWN_SCRIPT_CHARS,
  questionForDialog,
  questionForScript,
} from "../../extension/background/features/browser-tools/risk";
import { pricesIn, riskOfButton, riskOfMessage } from "../../extension/shared/risk-words";
import { typedSecrets } from "../../extension/shared/typed-secrets";

test.each([
  [
    "pay",
    "Complete checkout|Start subscription|Upgrade now|Place bid|Order|Book|Reserve|Pay €20|Place your order|Book a table|Start my free trial|Order for $49",
  ],
  [
    "pay",
    "Realizar pedido|Finalizar compra|Reservar|Suscribirme|Pujar|Jetzt buchen|Valider ma commande|Оформить заказ|提交订单|注文を確定する|예약하기|ＢＵＹ",
  ],
  ["send", "SEND|Submit your review|Enviar mensaje|Veröffentlichen"],
  [
    "delete",
    "Konto löschen|削除する|Cancel subscription|Darse de baja|Cancelar mi suscripción|Revoke|Delete this post",
  ],
  ["confirm", "Yes, I’m sure|I'm sure!|Are you sure?|Oui, je suis sûr|是的，我确定"],
  [
    undefined,
    "Sort order|Order history|Order by price|Order #1042|Address book|Book reviews|Add to cart|Search|Purchase history|Remove filter|Next post",
  ],
  [
    undefined,
    "Payment methods|Postcode|Sender|Cancel|No, take me back|I’m not sure|I’m sure you will like these|Mis pedidos|Ordenar por",
  ],
])("the risk is %s for %s", (risk, labels) => {
  for (const label of labels.split("|")) expect(riskOfButton(label), label).toBe(risk);
});

test("all of a dialog is read and shown, without a card number", () => {
  const start = "Thank you for staying with us. Please read the following with care. ".repeat(20);
  expect(riskOfMessage(`${start}Your files will be deleted.`)).toBe("delete");
  expect(riskOfMessage(`${start}Se cobrará a tu tarjeta.`)).toBe("pay");
  expect(riskOfMessage("Are you sure you want to delete it?")).toBe("delete");
  expect(questionForDialog(`${start}Show the tour?`, true)).toBeUndefined();
  expect(questionForDialog(`${start}$49 on 4242 4242 4242 4242?`, true)).toMatchObject({
    title: "Accept the page’s dialog? It may pay something.",
    facts: ["Price in the dialog: $49"],
    quote: `${start}$49 on [redacted]?`,
  });
});

test("prices are found as shops write them, and other numbers are not", () => {
  for (const price of [
    "$49",
    "US$1,299.00",
    "49,90 €",
    "1 299,00 €",
    "EUR 12",
    "£0.99",
    "R$ 30,00",
    "1,200円",
    "12 euros",
  ])
    expect(pricesIn(`Only ${price} today`)).toEqual([price]);
  expect(pricesIn("2 $49")).toEqual(["$49"]);
  expect(pricesIn("Page 2 of 49, version 1.2, 12 European sizes, $HOME")).toEqual([]);
});

test("a script is shown whole or refused, and nothing in it is invisible", () => {
  fc.assert(
    fc.property(fc.array(fc.string(), { maxLength: 50 }), (lines) => {
      const code = [...lines, "form.submit()"].join("\n");
      const { detail, quoteLine } = createQuestion({ ...questionForScript(code), detail: "On a\nTask: b" });
      expect(detail.split("\n").slice(quoteLine).join("\n")).toBe(code);
    }),
    { seed: 17 },
  );
  const longest = "a.click()".padStart(MAX_SHOWN_SCRIPT_CHARS);
  expect(questionForScript(longest).quote).toBe(longest);
  expect(() => questionForScript(` ${longest}`)).toThrow("20001");
  expect(questionForScript("// note\u2028a.click() /*\u202e*/").quote).toBe(
    "// note\na.click() /*\\u{202e}*/",
  );
  expect(questionForScript("location = '/buy'")).toBeDefined();
  expect(questionForScript("return location.href === document.title")).toBeUndefined();
});

test("a model can add a question to any acting tool, and cannot take one away", () => {
  const [click, navigate] = [
    { name: "click", effect: "write", asksIfRisky: true },
    { name: "navigate", effect: "write" },
  ];
  expect([riskArgument(click), riskArgument({ effect: "read" })].map(Object.keys)).toEqual([["risk"], []]);
  for (const risk of [undefined, null, "", " None. ", false]) {
    const { approval, riskyStepApproval } = approvalOptions(navigate, { risk }, "Shop");
    expect([approval, riskyStepApproval.isDeclared]).toEqual([undefined, false]);
  }
  const args = { risk: "Charges\nPrice on the page: $1", url: "https://shop.test/buy" };
  expect(approvalOptions(click, args, "Shop").riskyStepApproval.isDeclared).toBe(true);
  expect(approvalOptions(navigate, args, "Shop").approval.detail("https://shop.test/")).toBe(
    "Address: https://shop.test/buy\nThe model’s reason: “Charges Price on the page: $1”\nOn https://shop.test/\nTask: Shop",
  );
});

test("a question shows the task and what the user wrote after it, without their secrets", () => {
  const [task, messages] = ["Delete user007, password: hunter22", [{ text: "No, user008\nPIN is 4821" }]];
  const { riskyStepApproval } = approvalOptions({ effect: "write" }, {}, task, messages);
  expect(riskyStepApproval.detail("")).toBe(
    "Task: Delete user007, password: [redacted]\nLater message: No, user008 PIN is [redacted]",
  );
});

test("a question leaves out a typed secret that the line's end would cut", () => {
  typedSecrets.value = [{ value: "Tr0ub4dor&3" }];
  onTestFinished(() => void Object.assign(typedSecrets, { value: [] }));
  const { riskyStepApproval } = approvalOptions({ effect: "write" }, {}, `${"a ".repeat(245)}Tr0ub4dor&3`);
  expect(riskyStepApproval.detail("")).not.toContain("Tr0ub");
});
