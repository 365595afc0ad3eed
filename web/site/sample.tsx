// The made-up shop that the demo mirrors. It knows nothing of FSB and sends nothing anywhere.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

const MAX_QUANTITY = 9;
const PRODUCTS = [
  { name: "Croissant", emoji: "🥐", cents: 280 },
  { name: "Baguette", emoji: "🥖", cents: 320 },
  { name: "Pretzel", emoji: "🥨", cents: 190 },
];
type Product = (typeof PRODUCTS)[number];

const formatPrice = (cents: number): string => `€${(cents / 100).toFixed(2)}`;

type RowProps = { product: Product; count: number; onCount(count: number): void };

function ProductRow({ product, count, onCount }: RowProps): JSX.Element {
  const stepButton = (verb: string, sign: string, next: number) => (
    <button type="button" aria-label={`${verb} a ${product.name}`} onClick={() => onCount(next)}>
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
        {stepButton("Remove", "−", Math.max(0, count - 1))}
        <span>{count}</span>
        {stepButton("Add", "+", Math.min(MAX_QUANTITY, count + 1))}
      </span>
    </li>
  );
}

export function Sample(): JSX.Element {
  const [counts, setCounts] = useState<Record<string, number>>({ Croissant: 1 });
  const [note, setNote] = useState("");
  const [orders, setOrders] = useState<string[]>([]);
  const count = ({ name }: Product) => counts[name] ?? 0;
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
        <h1>Sample bakery</h1>
        <p class="soft">Not a real shop</p>
      </header>
      <ul class="goods">
        {PRODUCTS.map((product) => (
          <ProductRow
            key={product.name}
            product={product}
            count={count(product)}
            onCount={(n) => setCounts({ ...counts, [product.name]: n })}
          />
        ))}
      </ul>
      <div class="fields">
        <label>
          Note on the bag
          <input
            value={note}
            maxLength={80}
            placeholder="Type anything"
            autocomplete="off"
            onInput={({ currentTarget }) => setNote(currentTarget.value)}
          />
          <small class="soft">The mirror shows this.</small>
        </label>
        <label>
          Card number
          <input
            name="card-number"
            defaultValue="4242 4242 4242 4242"
            maxLength={23}
            inputmode="numeric"
            autocomplete="off"
          />
          <small class="soft">The mirror masks this. Make one up.</small>
        </label>
      </div>
      <footer>
        <p>
          Total <output>{formatPrice(total)}</output>
        </p>
        <button type="button" class="order" disabled={total === 0} onClick={order}>
          Place a pretend order
        </button>
      </footer>
      <ul class="orders" aria-label="Orders" aria-live="polite">
        {orders.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </main>
  );
}
