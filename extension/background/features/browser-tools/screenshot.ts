// Pictures of a tab, which keep the same secrets as a snapshot.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Protocol } from "devtools-protocol";
import * as z from "zod/mini";
import { abortable, sleep } from "../../../../web/util/async";
import { errorMessage } from "../../../../web/util/errors";
import { ELEMENT_CODES, type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import { redactUrl } from "../../../shared/redact";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, flag, number, type Result, selector } from "../../dispatch/tool";
import { callContentScript } from "../../platform/content-rpc";

const MAX_SIDE = 16_384;
const MAX_PIXELS = 25_000_000;
const MAX_BYTES = 25 * 2 ** 20;
const CAPTURE_TIMEOUT_MS = 20_000;

const side = z.optional(z.pipe(number(1, MAX_SIDE), z.transform(Math.round)));
const INPUT = {
  mode: z._default(z.enum(["viewport", "full_page", "region", "element"]), "viewport"),
  selector: z.optional(selector),
  coordinate_space: z.optional(z.enum(["viewport", "page"])),
  x: z.optional(z.number()),
  y: z.optional(z.number()),
  width: z.optional(number(1, 1e9)),
  height: z.optional(number(1, 1e9)),
  device_mode: z.optional(
    described(z.enum(["current", "desktop", "mobile"]), "Emulation needs both viewport sizes"),
  ),
  viewport_width: side,
  viewport_height: side,
  device_scale_factor: z.optional(number(1, 4)),
  orientation: z.optional(z.enum(["auto", "portrait", "landscape"])),
  wait_ms: z._default(number(0, 5000), 250),
  include_fsb_overlays: flag,
};
type Args = z.output<z.ZodMiniObject<typeof INPUT>>;

type Rect = Protocol.DOM.Rect;

const refusal = (code: ErrorCode, message: string, next: string, retryable = false): ToolError =>
  new ToolError(code, message, { next, retryable });
const tooLarge = (what: string): ToolError =>
  refusal(
    "SCREENSHOT_TOO_LARGE",
    `The picture would be ${what}. The limits are ${MAX_SIDE} pixels a side, 25 megapixels and 25 MiB.`,
    "Capture a region, or lower the scale.",
  );

/** Checks that the arguments belong together. Gives the device to emulate, if any. */
function deviceOf(args: Args) {
  const { mode, viewport_width: width = 0, viewport_height: height = 0, orientation = "auto" } = args;
  const device = args.device_mode ?? (width || height ? "desktop" : "current");
  const rules: [applies: boolean, when: string, needed: (keyof Args)[], optional: (keyof Args)[]][] = [
    [mode === "region", "mode region", ["x", "y", "width", "height"], ["coordinate_space"]],
    [mode === "element", "mode element", ["selector"], []],
    [device !== "current", "emulation", ["viewport_width", "viewport_height"], ["device_scale_factor"]],
    [device === "mobile", "device_mode mobile", [], ["orientation"]],
  ];
  for (const [applies, when, needed, optional] of rules) {
    const wrong = (applies ? needed : [...needed, ...optional]).filter(
      (name) => (args[name] === undefined) === applies,
    );
    if (wrong.length)
      throw new ToolError(
        "INVALID_SCREENSHOT_ARGUMENTS",
        `${wrong.join(", ")}: ${applies ? "needed" : "only"} for ${when}.`,
        { next: "Correct the arguments and call again." },
      );
  }
  if (device === "current") return undefined;
  const [scale, isWide] = [
    args.device_scale_factor ?? 1,
    orientation === "auto" ? width > height : orientation === "landscape",
  ];
  requireFit({ width, height }, scale);
  const turned: Protocol.Emulation.ScreenOrientation = isWide
    ? { type: "landscapePrimary", angle: 90 }
    : { type: "portraitPrimary", angle: 0 };
  const mobile = device === "mobile";
  return {
    metrics: {
      width,
      height,
      mobile,
      deviceScaleFactor: scale,
      screenOrientation: mobile ? turned : undefined,
    },
    told: {
      ...{ device_mode: device, viewport_width: width, viewport_height: height, device_scale_factor: scale },
      orientation: mobile ? turned.type.replace("Primary", "") : undefined,
    },
  };
}

function requireFit(size: Pick<Rect, "width" | "height">, scale: number): void {
  const [width, height] = [Math.round(size.width * scale), Math.round(size.height * scale)];
  if (Math.max(width, height) > MAX_SIDE || width * height > MAX_PIXELS)
    throw tooLarge(`${width} by ${height} pixels`);
}

const holds = (outer: Rect, { x, y, width, height }: Rect): boolean =>
  x >= outer.x &&
  y >= outer.y &&
  x + width <= Math.ceil(outer.x + outer.width) &&
  y + height <= Math.ceil(outer.y + outer.height);

/** What to capture, in the page's CSS pixels. */
async function rectOf(
  page: TabHandle,
  args: Args,
  view: Rect,
  whole: Rect,
  found?: ElementHandle,
): Promise<Rect> {
  if (found) {
    const { x, y, width, height } = (await page.ask(found.frameId, "locate", found.handle)).box;
    const [[left, top] = [0, 0], [right, bottom] = [0, 0]] = await page.toTabPoints(found.frameId, [
      [x, y],
      [x + width, y + height],
    ]);
    const across = (at: number) => Math.round(Math.min(Math.max(at + view.x, 0), whole.width));
    const down = (at: number) => Math.round(Math.min(Math.max(at + view.y, 0), whole.height));
    const rect = {
      x: across(left),
      y: down(top),
      width: across(right) - across(left),
      height: down(bottom) - down(top),
    };
    if (rect.width < 1 || rect.height < 1)
      throw new ToolError("ELEMENT_NOT_VISIBLE", "The element has no size on the page.");
    return rect;
  }
  if (args.mode !== "region") return args.mode === "full_page" ? whole : view;
  const { x = 0, y = 0, width = 0, height = 0, coordinate_space: name = "viewport" } = args;
  const space = name === "page" ? whole : view;
  const rect = { x: space.x + x, y: space.y + y, width, height };
  if (holds(space, rect)) return rect;
  throw refusal(
    "SCREENSHOT_REGION_OUT_OF_BOUNDS",
    `The region is not within the ${name} of ${space.width} by ${space.height}.`,
    "Choose a region within those bounds.",
  );
}

/** Runs `shoot` with every frame veiled, and gives its picture only if none was replaced meanwhile. */
async function veiled<T>(page: TabHandle, shoot: () => Promise<T>): Promise<T> {
  const [asked, shown] = [new Set<number>(), new Set<number>()];
  const lift = async (frameId: number) =>
    (await callContentScript({ tabId: page.tabId, frameId, timeoutMs: 2000 }, "unveil").catch(() => false)) ||
    !shown.has(frameId);
  const liftAll = async () => (await Promise.all([...asked].map(lift))).every(Boolean);
  const attempt = async () => {
    const isSafe = await page.readFrames<boolean>(async (frameId, inner) => {
      asked.add(frameId);
      if (await page.ask(frameId, "veil", inner)) shown.add(frameId);
      return shown.has(frameId);
    });
    if (!isSafe) throw new Error("the page's styles keep its private parts from being painted over");
    return shoot();
  };
  const picture = await attempt().catch(async (error: unknown) => {
    await liftAll();
    throw error;
  });
  if (await liftAll()) return picture;
  throw new Error("the page changed while it was being captured");
}

async function capture(page: TabHandle, args: Args): Promise<{ data: string; rect: Rect }> {
  const { debuggee, signal } = page;
  await page.ask(0, "awaitDrawing");
  const found = args.selector === undefined ? undefined : await page.find(args.selector, true);
  if (found) await page.ask(found.frameId, "reveal", found.handle);
  await abortable(signal, sleep(args.wait_ms));
  return veiled(page, async () => {
    const { pixelRatio } = await page.ask(0, "awaitDrawing");
    const { cssVisualViewport: seen, cssContentSize: whole } = await debuggee.call("Page.getLayoutMetrics");
    const view = { x: seen.pageX, y: seen.pageY, width: seen.clientWidth, height: seen.clientHeight };
    const rect = await rectOf(page, args, view, whole, found);
    const isViewport = args.mode === "viewport";
    if (!isViewport) requireFit(rect, pixelRatio);
    const { zoom = 1 } = seen;
    const clip = {
      x: rect.x * zoom,
      y: rect.y * zoom,
      width: rect.width * zoom,
      height: rect.height * zoom,
      scale: 1,
    };
    const shot = debuggee.call(
      "Page.captureScreenshot",
      {
        format: "png",
        clip: isViewport ? undefined : clip,
        captureBeyondViewport: !holds(view, rect),
      },
      CAPTURE_TIMEOUT_MS,
    );
    return { ...(await abortable(signal, shot)), rect };
  });
}

function measure(base64: string): Result {
  const binary = atob(base64);
  if (binary.length > MAX_BYTES) throw tooLarge(`${Math.ceil(binary.length / 2 ** 20)} MiB`);
  const png = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  const header = new DataView(png.buffer);
  return {
    output_width: header.getUint32(16),
    output_height: header.getUint32(20),
    byte_length: png.length,
    sha256: bytesToHex(sha256(png)),
  };
}

function explain(error: unknown): never {
  if (hasCode(error, ...ELEMENT_CODES))
    throw refusal(
      "SCREENSHOT_TARGET_NOT_FOUND",
      error.message,
      "Call get_page_snapshot and use a ref from it.",
      true,
    );
  if (error instanceof ToolError && !hasCode(error, "PAGE_CHANGED", "PAGE_ERROR")) throw error;
  throw refusal(
    "SCREENSHOT_CAPTURE_FAILED",
    `No picture was taken: ${errorMessage(error)}`,
    "Try again.",
    true,
  );
}

export const screenshotTool = defineTool({
  name: "capture_screenshot",
  replay: { kind: "read" },
  group: "screenshot",
  description:
    "Take a PNG of the viewport, the full page, a region (x, y, width, height) or an element (selector). Secrets are painted grey.",
  // Emulation and scrolling would move another action's target.
  effect: "write",
  target: "page",
  skipsChangeReport: true,
  slim: true,
  timeoutMs: 40_000,
  input: INPUT,
  async run(args, { page }) {
    const [device, { debuggee, tabId }] = [deviceOf(args), page];
    if (!(await debuggee.attach()))
      throw refusal(
        "SCREENSHOT_DEBUGGER_BUSY",
        "Chrome does not let this tab be captured.",
        "Close other extensions' frames in the tab.",
        true,
      );
    const caption = args.include_fsb_overlays ? undefined : await page.ask(0, "showOverlay");
    try {
      if (device) await debuggee.call("Emulation.setDeviceMetricsOverride", device.metrics).catch(explain);
      const { data, rect } = await capture(page, args).catch(explain);
      const metadata = {
        capture_id: crypto.randomUUID(),
        source_url: redactUrl((await chrome.tabs.get(tabId)).url ?? ""),
        timestamp: new Date().toISOString(),
        mode: args.mode,
        css_rect: rect,
        ...measure(data),
        effective_emulation: device?.told ?? { device_mode: "current" },
        warnings: [],
      };
      return { image_data: data, mime_type: "image/png", metadata };
    } finally {
      await Promise.allSettled([
        device && debuggee.call("Emulation.clearDeviceMetricsOverride"),
        caption && callContentScript({ tabId, frameId: 0 }, "showOverlay", caption),
      ]);
    }
  },
});
