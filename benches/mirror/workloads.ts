// What the benchmarks do to pages.

/**
 * Runs in the "table" page: 20 changes every 20 ms, of which 12 set text, 6 set an attribute, and 2
 * remove a row and add one. Each round stamps its time on a caption, and `window.changes` counts them.
 */
export function churn(): void {
  const body = document.querySelector("#dataTable tbody");
  const caption = document.querySelector("h1").firstChild;
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  window.changes = 0;
  window.churning = setInterval(() => {
    changes += 20;
    const row = () => body.rows[random(body.rows.length)];
    for (let i = 0; i < 11; i++)
      row().cells[3 + random(3)].textContent = `$${random(900000).toLocaleString("en")}`;
    for (let i = 0; i < 6; i++)
      row().className = ["odd", "even", "odd text-success", "even text-danger"][random(4)];
    body.append(row().cloneNode(true));
    body.rows[0].remove();
    caption.data = (performance.timeOrigin + performance.now()).toFixed(1);
  }, 20);
}

/** A table with this many elements. */
export function table(elements: number): string {
  const row = (_, i) =>
    `<tr><td>${i}<td><a href="/item/${i}">Item ${i * 7919}</a><td class=price>${(i * 31) % 997}`;
  return `<table>${Array.from({ length: elements / 5 }, row).join("")}</table>`;
}

/** Runs in the page. Like ours, rrweb is loaded when it is needed and sends what it records. */
export function recordWithRrweb(url): void {
  const socket = new WebSocket(url);
  const script = Object.assign(document.createElement("script"), {
    src: "/npm/rrweb/dist/rrweb.umd.min.cjs",
  });
  script.onload = () => rrweb.record({ emit: (event) => socket.send(JSON.stringify(event)) });
  socket.onopen = () => document.head.append(script);
}
