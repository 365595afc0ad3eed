// The screenshot tool. Its images hide the same secrets as a snapshot.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Protocol } from "devtools-protocol";
import * as z from "zod/mini";
import { abortable, sleep } from "../../../../web/util/async";
import { fromBase64 } from "../../../../web/util/bytes";
import { errorMessage } from "../../../../web/util/errors";
import { ELEMENT_CODES, type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import { redactUrl } from "../../../shared/redact";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, flag, number, selector } from "../../dispatch/tool";
import { callContentScript } from "../../platform/content-rpc";
import { waitForPdfs } from "./pdf";

const MAX_SIDE_PIXELS = 16_384;
const MAX_PIXELS = 25_000_000;
const MAX_BYTES = 25 * 2 ** 20;
const CAPTURE_TIMEOUT_MS = 20_000;

const side = z.optional(z.pipe(number(1, MAX_SIDE_PIXELS), z.transform(Math.round)));
const INPUT = {
  mode: z._default(z.enum(["viewport", "full_page", "region", "element"]), "viewport"),
  selector: z.optional(selector),
  coordinate_space: z.optional(z.enum(["viewport", "page"])),
  x: z.optional(z.number()),
  y: z.optional(z.number()),
  width: z.optional(number(1)),
  height: z.optional(number(1)),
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

const screenshotError = (code: ErrorCode, message: string, next: string, retryable = false): ToolError =>
  new ToolError(code, message, { next, retryable });
const tooLarge = (what: string): ToolError =>
  screenshotError(
    "SCREENSHOT_TOO_LARGE",
    `The picture would be ${what}. The limits are ${MAX_SIDE_PIXELS} pixels a side, 25 megapixels and 25 MiB.`,
    "Capture a region, or lower the scale.",
  );

/** Checks that the arguments belong together, and returns the device to emulate, if any. */
function emulatedDevice(args: Args) {
  const { mode, viewport_width: width = 0, viewport_height: height = 0, orientation = "auto" } = args;
  const device = args.device_mode ?? (width || height ? "desktop" : "current");
  const rules: [applies: boolean, when: string, needed: (keyof Args)[], optional: (keyof Args)[]][] = [
    [mode === "region", "mode region", ["x", "y", "width", "height"], ["coordinate_space"]],
    [mode === "element", "mode element", ["selector"], []],
    [device !== "current", "emulation", ["viewport_width", "viewport_height"], ["device_scale_factor"]],
    [device === "mobile", "device_mode mobile", [], ["orientation"]],
  ];
  for (const [applies, when, needed, optional] of rules) {
    const invalid = (applies ? needed : [...needed, ...optional]).filter(
      (name) => (args[name] === undefined) === applies,
    );
    if (invalid.length)
      throw new ToolError(
        "INVALID_SCREENSHOT_ARGUMENTS",
        `${invalid.join(", ")}: ${applies ? "needed" : "only"} for ${when}.`,
        { next: "Correct the arguments and call again." },
      );
  }
  if (device === "current") return undefined;
  const scale = args.device_scale_factor ?? 1;
  const isWide = orientation === "auto" ? width > height : orientation === "landscape";
  requireWithinLimits({ width, height }, scale);
  const mobile = device === "mobile";
  const rotation: Protocol.Emulation.ScreenOrientation = isWide
    ? { type: "landscapePrimary", angle: 90 }
    : { type: "portraitPrimary", angle: 0 };
  const screenOrientation = mobile ? rotation : undefined;
  return {
    metrics: { width, height, mobile, deviceScaleFactor: scale, screenOrientation },
    reported: {
      device_mode: device,
      viewport_width: width,
      viewport_height: height,
      device_scale_factor: scale,
      orientation: screenOrientation?.type.replace("Primary", ""),
    },
  };
}

function requireWithinLimits(size: Pick<Rect, "width" | "height">, scale: number): void {
  const width = Math.round(size.width * scale);
  const height = Math.round(size.height * scale);
  if (Math.max(width, height) > MAX_SIDE_PIXELS || width * height > MAX_PIXELS)
    throw tooLarge(`${width} by ${height} pixels`);
}

const contains = (outer: Rect, { x, y, width, height }: Rect): boolean =>
  x >= outer.x &&
  y >= outer.y &&
  x + width <= Math.ceil(outer.x + outer.width) &&
  y + height <= Math.ceil(outer.y + outer.height);

/** Works out an element's rectangle, in the page's CSS pixels and cut to the page. */
async function elementRect(page: TabHandle, element: ElementHandle, viewport: Rect, content: Rect) {
  const { box } = await page.ask(element.frameId, "locate", element.handle);
  const [[left, top] = [0, 0], [right, bottom] = [0, 0]] = await page.toTabPoints(element.frameId, [
    [box.x, box.y],
    [box.x + box.width, box.y + box.height],
  ]);
  const toPageX = (at: number) => Math.round(Math.min(Math.max(at + viewport.x, 0), content.width));
  const toPageY = (at: number) => Math.round(Math.min(Math.max(at + viewport.y, 0), content.height));
  const x = toPageX(left);
  const y = toPageY(top);
  const rect = { x, y, width: toPageX(right) - x, height: toPageY(bottom) - y };
  if (rect.width < 1 || rect.height < 1)
    throw new ToolError("ELEMENT_NOT_VISIBLE", "The element has no size on the page.");
  return rect;
}

/** Works out the rectangle of the viewport, the full page or a region, in the page's CSS pixels. */
function modeRect(args: Args, viewport: Rect, content: Rect): Rect {
  if (args.mode !== "region") return args.mode === "full_page" ? content : viewport;
  const { x = 0, y = 0, width = 0, height = 0, coordinate_space: name = "viewport" } = args;
  const space = name === "page" ? content : viewport;
  const rect = { x: space.x + x, y: space.y + y, width, height };
  if (contains(space, rect)) return rect;
  throw screenshotError(
    "SCREENSHOT_REGION_OUT_OF_BOUNDS",
    `The region is not within the ${name} of ${space.width} by ${space.height}.`,
    "Choose a region within those bounds.",
  );
}

/** Takes a screenshot with every frame's private parts painted over. Throws if a frame was replaced. */
async function withSecretsMasked<T>(page: TabHandle, takeScreenshot: () => Promise<T>): Promise<T> {
  const visited = new Set<number>();
  const masked = new Set<number>();
  /** Returns false if the frame had lost its mask. */
  const unmask = async (frameId: number) => {
    const frame = { tabId: page.tabId, frameId, timeoutMs: 2000 };
    const wasMasked = await callContentScript(frame, "removeScreenshotMask").catch(() => false);
    return wasMasked || !masked.has(frameId);
  };
  const unmaskAll = async () => (await Promise.all([...visited].map(unmask))).every(Boolean);
  const attempt = async () => {
    const isSafe = await page.readFrames<boolean>(async (frameId, inner) => {
      visited.add(frameId);
      if (await page.ask(frameId, "applyScreenshotMask", inner)) masked.add(frameId);
      return masked.has(frameId);
    });
    if (!isSafe) throw new Error("the page's styles keep its private parts from being painted over");
    return takeScreenshot();
  };
  const screenshot = await attempt().catch(async (error: unknown) => {
    await unmaskAll();
    throw error;
  });
  if (await unmaskAll()) return screenshot;
  throw new Error("the page changed while it was being captured");
}

async function capture(page: TabHandle, args: Args) {
  const { debuggee, signal } = page;
  await page.ask(0, "waitForPaint");
  const element = args.selector === undefined ? undefined : await page.find(args.selector, true);
  if (element) await page.ask(element.frameId, "scrollIntoView", element.handle);
  await abortable(signal, sleep(args.wait_ms));
  return withSecretsMasked(page, async () => {
    const { pixelRatio } = await page.ask(0, "waitForPaint");
    const { cssVisualViewport, cssContentSize: content } = await debuggee.call("Page.getLayoutMetrics");
    const { pageX, pageY, clientWidth, clientHeight, zoom = 1 } = cssVisualViewport;
    const viewport = { x: pageX, y: pageY, width: clientWidth, height: clientHeight };
    const rect = element
      ? await elementRect(page, element, viewport, content)
      : modeRect(args, viewport, content);
    const isViewport = args.mode === "viewport";
    if (!isViewport) requireWithinLimits(rect, pixelRatio);
    const zoomed = {
      x: rect.x * zoom,
      y: rect.y * zoom,
      width: rect.width * zoom,
      height: rect.height * zoom,
    };
    const clip = isViewport ? undefined : { ...zoomed, scale: 1 };
    const params = { format: "png", clip, captureBeyondViewport: !contains(viewport, rect) } as const;
    const shot = debuggee.call("Page.captureScreenshot", params, CAPTURE_TIMEOUT_MS);
    return { ...(await abortable(signal, shot)), rect, pixelRatio };
  });
}

function describePng(base64: string) {
  const png = fromBase64(base64);
  if (png.length > MAX_BYTES) throw tooLarge(`${Math.ceil(png.length / 2 ** 20)} MiB`);
  const header = new DataView(png.buffer);
  return {
    output_width: header.getUint32(16),
    output_height: header.getUint32(20),
    byte_length: png.length,
    sha256: bytesToHex(sha256(png)),
  };
}

/** Returns the part of a viewport that its picture shows. One that is emulated may be taller than its window. */
function shownPart(viewport: Rect, png: ReturnType<typeof describePng>, pixelRatio: number): Rect {
  const [width, height] = [png.output_width / pixelRatio, png.output_height / pixelRatio];
  const isCut = width >= viewport.width - 1 && height < viewport.height - 1;
  return isCut ? { ...viewport, height } : viewport;
}

function rethrowAsScreenshotError(error: unknown): never {
  if (hasCode(error, ...ELEMENT_CODES))
    throw screenshotError(
      "SCREENSHOT_TARGET_NOT_FOUND",
      error.message,
      "Call get_page_snapshot and use a ref from it.",
      true,
    );
  if (error instanceof ToolError && !hasCode(error, "PAGE_CHANGED", "PAGE_ERROR")) throw error;
  const message = `No picture was taken: ${errorMessage(error)}`;
  throw screenshotError("SCREENSHOT_CAPTURE_FAILED", message, "Try again.", true);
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
    const { debuggee, tabId } = page;
    const device = emulatedDevice(args);
    await waitForPdfs(page);
    if (!(await debuggee.attach()))
      throw screenshotError(
        "SCREENSHOT_DEBUGGER_BUSY",
        "Chrome does not let this tab be captured.",
        "Close other extensions' frames in the tab.",
        true,
      );
    const caption = args.include_fsb_overlays ? undefined : await page.ask(0, "showOverlay");
    try {
      if (device)
        await debuggee
          .call("Emulation.setDeviceMetricsOverride", device.metrics)
          .catch(rethrowAsScreenshotError);
      const { data, rect, pixelRatio } = await capture(page, args).catch(rethrowAsScreenshotError);
      const png = describePng(data);
      const shown = args.mode === "viewport" && !device ? shownPart(rect, png, pixelRatio) : rect;
      const metadata = {
        capture_id: crypto.randomUUID(),
        source_url: redactUrl((await chrome.tabs.get(tabId)).url ?? ""),
        timestamp: new Date().toISOString(),
        mode: args.mode,
        css_rect: shown,
        ...png,
        effective_emulation: device?.reported ?? { device_mode: "current" },
        warnings: shown === rect ? [] : ["The window cuts off the bottom of the viewport."],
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
