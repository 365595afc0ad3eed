// A globe with a dot on each active country. It turns by itself, unless motion is reduced.
import { type GeoPermissibleObjects, geoDistance, geoGraticule10, geoOrthographic, geoPath } from "d3-geo";

const DEGREES_PER_MS = 0.006;
const FRAME_MS = 30;
const KEY_TURNS: Record<string, [number, number]> = {
  ArrowLeft: [10, 0],
  ArrowRight: [-10, 0],
  ArrowUp: [0, -10],
  ArrowDown: [0, 10],
};

export interface Places {
  land: GeoPermissibleObjects;
  centres: Record<string, [number, number]>;
}

/** Draws the globe, and returns a function that sets the number of installs in each country. */
export function startGlobe(
  canvas: HTMLCanvasElement,
  spinButton: HTMLElement,
  { land, centres }: Places,
): (counts: Map<string, number>) => void {
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  const projection = geoOrthographic().rotate([30, -25]);
  const [path, grid] = [geoPath(projection, context), geoGraticule10()];
  let counts = new Map<string, number>();
  let isSpinning = false;
  let drawnAt = 0;

  function draw(): void {
    const size = Math.round(canvas.clientWidth * devicePixelRatio);
    const style = getComputedStyle(canvas);
    const paint = (method: "fill" | "stroke", colour: string, alpha: number, trace: () => void) => {
      context.beginPath();
      trace();
      Object.assign(context, { [`${method}Style`]: style.getPropertyValue(colour), globalAlpha: alpha });
      context[method]();
    };
    canvas.width = canvas.height = size;
    projection.scale(size / 2 - 2).translate([size / 2, size / 2]);
    paint("fill", "--surface", 1, () => path({ type: "Sphere" }));
    paint("stroke", "--line-strong", 0.6, () => path({ type: "Sphere" }));
    paint("stroke", "--line", 0.6, () => path(grid));
    paint("fill", "--line-strong", 0.45, () => path(land));
    const [longitude, latitude] = projection.rotate();
    const maxCount = Math.max(...counts.values());
    for (const [country, count] of counts) {
      const centre = centres[country];
      if (!centre || geoDistance(centre, [-longitude, -latitude]) > Math.PI / 2) continue;
      const [x, y] = projection(centre) ?? [0, 0];
      const radius = size * (0.008 + 0.014 * Math.sqrt(count / maxCount));
      paint("fill", "--accent", 0.22, () => context.arc(x, y, radius * 2, 0, 2 * Math.PI));
      paint("fill", "--accent", 1, () => context.arc(x, y, radius, 0, 2 * Math.PI));
    }
  }

  function turn(east: number, north: number): void {
    const [longitude, latitude] = projection.rotate();
    projection.rotate([longitude + east, Math.max(-80, Math.min(80, latitude + north))]);
    draw();
  }

  function step(now: number): void {
    if (!isSpinning) return;
    if (now - drawnAt >= FRAME_MS) {
      turn(Math.min(100, now - drawnAt) * DEGREES_PER_MS, 0);
      drawnAt = now;
    }
    requestAnimationFrame(step);
  }

  function setSpinning(isOn: boolean): void {
    if (isOn && !isSpinning) requestAnimationFrame(step);
    isSpinning = isOn;
    spinButton.ariaPressed = String(isOn);
  }

  spinButton.onclick = () => setSpinning(!isSpinning);
  canvas.onpointerdown = ({ pointerId }) => {
    canvas.setPointerCapture(pointerId);
    setSpinning(false);
  };
  canvas.onpointermove = ({ pointerId, movementX, movementY }) => {
    const degrees = 120 / canvas.clientWidth;
    if (canvas.hasPointerCapture(pointerId)) turn(movementX * degrees, -movementY * degrees);
  };
  canvas.onkeydown = (event) => {
    const degrees = KEY_TURNS[event.key];
    if (!degrees) return;
    event.preventDefault();
    setSpinning(false);
    turn(...degrees);
  };
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  reducedMotion.onchange = () => setSpinning(!reducedMotion.matches);
  matchMedia("(prefers-color-scheme: dark)").onchange = draw;
  new ResizeObserver(draw).observe(canvas);
  setSpinning(!reducedMotion.matches);

  return (next) => {
    const [longitude, latitude] = centres[[...next.keys()][0] ?? ""] ?? [];
    // The first dot may be on the far side.
    if (counts.size === 0 && longitude !== undefined)
      projection.rotate([-longitude - 20, -(latitude ?? 0) / 2]);
    counts = next;
    draw();
  };
}
