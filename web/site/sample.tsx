// The made-up shop that the demo mirrors. It knows nothing of FSB and sends nothing anywhere.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { language } from "../i18n/language";
import { t } from "../i18n/messages";

const MAX_QUANTITY = 9;
const PRODUCTS = [
  { id: "croissant", name: t("croissant"), emoji: "🥐", cents: 280 },
  { id: "baguette", name: t("baguette"), emoji: "🥖", cents: 320 },
  { id: "pretzel", name: t("pretzel"), emoji: "🥨", cents: 190 },
];
type Product = (typeof PRODUCTS)[number];

const formatPrice = (cents: number): string =>
  (cents / 100).toLocaleString(language, { style: "currency", currency: "EUR" });

type RowProps = { product: Product; count: number; onCount(count: number): void };

function ProductRow({ product, count, onCount }: RowProps): JSX.Element {
  const stepButton = (label: string, sign: string, next: number) => (
    <button type="button" aria-label={label} onClick={() => onCount(next)}>
      {sign}
    </button>
  );
  return (
    <li class={count > 0 ? "chosen" : ""}>
      <span class="picture" aria-hidden="true">
        {product.emoji}
      </span>
      <b>{product.name}</b>
      <span class="soft">{formatPrice(product.cents)}</span>
      <span class="stepper">
        {stepButton(t("sample-remove", { name: product.name }), "−", Math.max(0, count - 1))}
        <span>{count}</span>
        {stepButton(t("sample-add", { name: product.name }), "+", Math.min(MAX_QUANTITY, count + 1))}
      </span>
    </li>
  );
}

export function Sample(): JSX.Element {
  const [counts, setCounts] = useState<Record<string, number>>({ croissant: 1 });
  const [note, setNote] = useState("");
  const [orders, setOrders] = useState<string[]>([]);
  const count = ({ id }: Product) => counts[id] ?? 0;
  const total = PRODUCTS.reduce((sum, product) => sum + product.cents * count(product), 0);

  function order(): void {
    const bag = PRODUCTS.map((product) => product.emoji.repeat(count(product))).join("");
    setOrders([...orders, `#${orders.length + 1} ${bag} ${note}`]);
    setCounts({});
    setNote("");
  }

  return (
    <main>
      <header>
        <h1>{t("sample-bakery")}</h1>
        <p class="soft">{t("sample-subtitle")}</p>
      </header>
      <ul class="goods">
        {PRODUCTS.map((product) => (
          <ProductRow
            key={product.id}
            product={product}
            count={count(product)}
            onCount={(n) => setCounts({ ...counts, [product.id]: n })}
          />
        ))}
      </ul>
      <div class="fields">
        <label>
          {t("sample-note")}
          <input
            value={note}
            maxLength={80}
            placeholder={t("sample-note-placeholder")}
            autocomplete="off"
            onInput={({ currentTarget }) => setNote(currentTarget.value)}
          />
          <small class="soft">{t("sample-note-hint")}</small>
        </label>
        <label>
          {t("card-number")}
          <input
            name="card-number"
            defaultValue="4242 4242 4242 4242"
            maxLength={23}
            inputmode="numeric"
            autocomplete="off"
          />
          <small class="soft">{t("sample-card-hint")}</small>
        </label>
      </div>
      <footer>
        <p>
          {t("total")} <output>{formatPrice(total)}</output>
        </p>
        <button type="button" class="order" disabled={total === 0} onClick={order}>
          {t("sample-order")}
        </button>
      </footer>
      <ul class="orders" aria-label={t("orders")} aria-live="polite">
        {orders.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </main>
  );
}
