// A viewer that follows the PhantomStream 0.2.1 format to the letter, weaknesses included: it pairs ids by
// counting what a real parser made, and loses what arrives while a snapshot loads. It notes each such fault.
import type { Page } from "@playwright/test";

function run(url: string) {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.style.cssText = "position:fixed;inset:0;width:100%;height:100%;border:0";
  frame.sandbox.add("allow-same-origin");
  Object.assign(window, { faults: [], snapshots: 0 });
  const nodes = new Map();
  let isLoading = false;

  function pair(elements, { nodeIds }) {
    if (elements.length !== nodeIds.length)
      window.faults.push(`${elements.length} elements for ${nodeIds.length} ids`);
    for (const [i, nid] of nodeIds.entries()) nodes.set(nid, elements[i]);
  }
  function parse(markup) {
    const template = Object.assign(document.createElement("template"), { innerHTML: markup.html });
    pair([...template.content.querySelectorAll("*")], markup);
    return template.content;
  }
  function find(nid) {
    if (nodes.get(nid)?.isConnected) return nodes.get(nid);
    throw new Error(`no element ${nid}`);
  }
  function setSource({ scope, sourceId }, source) {
    const host = scope.kind === "document" ? frame : find(scope.hostNid ?? scope.frameNid);
    const parent = host.shadowRoot ?? host.contentDocument.head;
    parent.querySelector(`[data-source="${sourceId}"]`)?.remove();
    if (!source) return;
    parent.appendChild(
      Object.assign(document.createElement("style"), { textContent: source.cssText }),
    ).dataset.source = sourceId;
  }
  function setShadow(markup) {
    const host = find(markup.hostNid);
    (host.shadowRoot ?? host.attachShadow({ mode: "open" })).replaceChildren(parse(markup));
    for (const source of markup.styleSources) setSource(source, source);
  }
  function setDocument(target, markup) {
    const inner = target.contentDocument;
    inner.write(`<!doctype html><style>body{margin:0;overflow:hidden}</style><body>${markup.html}`);
    inner.close();
    pair([...inner.body.querySelectorAll("*")], markup);
    for (const part of ["html", "body"]) {
      const element = inner.querySelector(part);
      nodes.set(markup[`${part}Nid`], element);
      for (const [name, value] of Object.entries(markup[`${part}Attrs`] ?? {}))
        element.setAttribute(name, value);
      element.style.cssText = markup[`${part}Style`];
    }
    for (const source of markup.styleSources ?? []) setSource(source, source);
    setInner(markup);
  }
  function setInner({ shadowRoots = [], frames = [] }) {
    for (const markup of shadowRoots) setShadow(markup);
    for (const markup of frames) setDocument(find(markup.frameNid), markup);
  }
  const OPS = {
    add(op) {
      find(op.parentNid).insertBefore(parse(op).firstElementChild, op.beforeNid && find(op.beforeNid));
      setInner(op);
    },
    rm: ({ nid }) => find(nid).remove(),
    attr: ({ nid, attr, val }) =>
      val === null ? find(nid).removeAttribute(attr) : find(nid).setAttribute(attr, val),
    text: ({ nid, text }) => Object.assign(find(nid), { textContent: text }),
    value({ op: _, nid, selectedIndexes, ...properties }) {
      Object.assign(find(nid), selectedIndexes ? { selectedIndex: selectedIndexes[0] } : properties);
    },
    "shadow-root": setShadow,
    frame: (op) => setDocument(find(op.frameNid), op.frame),
    "style-source": (op) => setSource(op, op.source),
  };

  const socket = new WebSocket(url);
  socket.onopen = () => socket.send(JSON.stringify({ type: "dash:dom-stream-start", payload: {} }));
  socket.onmessage = ({ data }) => {
    const { type, payload } = JSON.parse(data);
    if (type === "ext:dom-snapshot") {
      window.snapshots++;
      nodes.clear();
      setDocument(frame, payload);
      isLoading = true;
      setTimeout(() => {
        isLoading = false;
      }, 50);
    }
    if (type === "ext:dom-scroll") frame.contentWindow.scrollTo(payload.scrollX, payload.scrollY);
    for (const op of type === "ext:dom-mutations" && !isLoading ? payload.mutations : []) {
      try {
        OPS[op.op](op);
      } catch (error) {
        window.faults.push(`${op.op}: ${error.message}`);
      }
    }
  };
}

/** `link` is a plain view-only link, whose grant stands in for the key. */
export async function watchAsStock(page: Page, link: string): Promise<void> {
  const { origin, hash } = new URL(link);
  await page.evaluate(
    run,
    `${origin.replace("http", "ws")}/ws?key=${hash.replace("#grant=", "")}&role=dashboard`,
  );
}
