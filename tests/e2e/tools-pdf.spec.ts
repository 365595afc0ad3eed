// PDFs that an agent's tab shows, through a real MCP client.
import { PNG } from "pngjs";
import { expect } from "./harness";
import { makePdf } from "./harness/pdf";
import { test } from "./harness/remote-agent";

const PDF = { "Content-Type": "application/pdf", "Cache-Control": "no-store" };
const servePdf = (site, path: string, file: string, host?: string): string =>
  site.route(path, (_, response) => response.writeHead(200, PDF).end(file), host);

/** The share of a screenshot that has the red of the PDFs' pages. */
async function redShare(agent, args = {}): Promise<number> {
  const { data } = (await agent.raw("capture_screenshot", args)).content.find(({ type }) => type === "image");
  const pixels = PNG.sync.read(Buffer.from(data, "base64")).data;
  const isRed = (_, at) => at % 4 === 0 && pixels.readUInt32BE(at) === 0xff0000ff;
  return (4 * pixels.filter(isRed).length) / pixels.length;
}

test("a tab's PDF is read by page and photographed, or says why not", async ({ agent, site }) => {
  site.route("/private", ({ headers }, response) =>
    headers.cookie
      ? response.writeHead(200, PDF).end(makePdf(["One", "", "Three"]))
      : response.writeHead(403).end(),
  );
  site.route("/receipt", ({ method }, response) =>
    response.writeHead(200, PDF).end(makePdf([`By ${method}`])),
  );
  const url = site.page(
    "/",
    `<script>document.cookie = "user=1"</script><form method=post action=/receipt><button>Print</button></form>`,
  );
  await agent.call("navigate", { url });
  await agent.call("click", { text: "Print" });
  expect((await agent.call("read_page")).text).toBe("By POST");
  expect(site.requests.filter((path) => path === "/receipt")).toHaveLength(1);

  await agent.call("navigate", { url: site.url("/private") });
  const atTop = await redShare(agent);
  expect(atTop).toBeGreaterThan(0.2);
  await agent.call("scroll_to_bottom");
  expect(await redShare(agent)).toBeLessThan(atTop);
  expect(await agent.snapshot()).toContain("This tab shows a PDF");
  expect(await agent.call("read_page", { page: 2 })).toMatchObject({
    text: "[Page 2]\n(no text)\n\n[Page 3]\nThree",
    pageCount: 3,
    truncated: false,
  });

  let copies = 0;
  const copy = site.route("/copy", (_, response) =>
    response.writeHead(200, PDF).end(makePdf([`Copy ${++copies}`])),
  );
  await agent.call("navigate", { url: copy });
  expect((await agent.call("read_page")).text).toBe("Copy 1");

  await agent.call("navigate", { url: servePdf(site, "/scan", makePdf([""])) });
  expect((await agent.call("read_page")).note).toContain("scans");
  await agent.call("navigate", {
    url: servePdf(site, "/locked", makePdf(["Hidden"], { isEncrypted: true })),
  });
  expect(await agent.fail("read_page")).toContain("needs a password");
  await agent.call("navigate", { url: servePdf(site, "/broken", "%PDF-1.4 and no more") });
  expect(await agent.fail("read_page")).toContain("damaged");
});

test("embedded PDFs are read and photographed, except from a site that the agent may not use", async ({
  site,
  newRemoteAgent,
}) => {
  const { agent } = await newRemoteAgent("Reader", "shop.test");
  servePdf(site, "/embedded", makePdf(["Embedded"]));
  const outside = servePdf(site, "/outside", makePdf(["Outside"]), "other.test");
  const url = site.page(
    "/",
    `<h1>Bills</h1><embed id=own width=400 height=400 src=/embedded#toolbar=0>
    <iframe id=made width=400 height=400></iframe><iframe id=outside width=400 height=400 src=${outside}#toolbar=0></iframe>
    <script>made.src = URL.createObjectURL(new Blob([${JSON.stringify(makePdf(["Made here"]))}], { type: "application/pdf" }))</script>`,
    "shop.test",
  );
  await agent.call("open_tab", { url });
  const { text, pdfs } = await agent.call("read_page");
  expect(text).toContain("Bills");
  expect(pdfs.map(({ text }) => text).sort()).toEqual(["[Page 1]\nEmbedded", "[Page 1]\nMade here"]);
  const shareOf = (selector) => redShare(agent, { mode: "element", selector, wait_ms: 0 });
  expect(await shareOf("#own")).toBeGreaterThan(0.2);
  expect(await shareOf("#made")).toBeGreaterThan(0.2);
  expect(await shareOf("#outside")).toBe(0);
});
