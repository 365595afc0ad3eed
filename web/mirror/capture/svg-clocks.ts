// Tracks SVG's own animations (SMIL): the clock of each `svg` that has some, and those that an event began.
import { attempt } from "../../util/attempt";
import { Op, type SvgClock } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { HookEvent } from "./hook-events";

export const SMIL_TAGS = ["animate", "animateMotion", "animateTransform", "set"];
/** A clock is sent again when it is this far from what was last sent. */
const MAX_DRIFT_SECONDS = 0.1;
/** A part of `begin` that the mirror follows by itself: a plain time, or another animation's begin or end. */
const TIMED_BEGIN = /^[\d\s.:+-]*(?:m?s|min|h)?\s*$|\.(?:begin|end)\b/;

function outermostSvg(element: SVGElement): SVGSVGElement | null {
  let svg = element.ownerSVGElement;
  while (svg?.ownerSVGElement) svg = svg.ownerSVGElement;
  return svg;
}

export function trackSvgClocks(context: Context): Feature {
  const clocks = new Map<SVGSVGElement, { animations: Set<SVGAnimationElement>; sent?: SvgClock }>();
  /** When each animation last began. One that has ended and holds its last value no longer tells. */
  const startTimes = new WeakMap<Element, number>();
  let isDue = false;

  function beginsOf(animations: Set<SVGAnimationElement>): SvgClock["begins"] {
    return [...animations].flatMap((animation): SvgClock["begins"] => {
      const id = context.idOf(animation);
      if (!id) animations.delete(animation);
      const parts = (animation.getAttribute("begin") ?? "").split(";");
      if (!id || parts.every((part) => TIMED_BEGIN.test(part))) return [];
      const start = startTimes.get(animation) ?? attempt(() => animation.getStartTime());
      return start === undefined ? [] : [[id, start]];
    });
  }

  function check(): void {
    isDue = true;
    context.requestFlush();
  }

  return {
    tags: SMIL_TAGS,
    element(animation: SVGAnimationElement) {
      const svg = outermostSvg(animation);
      if (svg) clocks.set(svg, { animations: (clocks.get(svg)?.animations ?? new Set()).add(animation) });
      isDue = true;
    },
    events: {
      beginEvent(target) {
        const start = attempt(() => (target as SVGAnimationElement).getStartTime());
        if (start !== undefined) startTimes.set(target, start);
        check();
      },
    },
    hookEvents: { [HookEvent.Animation]: () => clocks.size > 0 && check() },
    poll: () => clocks.size > 0 && check(),
    flush() {
      for (const [svg, entry] of isDue ? clocks : []) {
        const id = context.idOf(svg);
        if (!id) {
          clocks.delete(svg);
          continue;
        }
        const { sent, animations } = entry;
        const clock = {
          time: svg.getCurrentTime(),
          at: Date.now(),
          paused: svg.animationsPaused(),
          begins: beginsOf(animations),
        };
        const expected = sent ? sent.time + (sent.paused ? 0 : (clock.at - sent.at) / 1000) : 0;
        const hasDrifted = Math.abs(expected - clock.time) > (clock.paused ? 0.001 : MAX_DRIFT_SECONDS);
        if (sent?.paused === clock.paused && !hasDrifted && `${sent.begins}` === `${clock.begins}`) continue;
        entry.sent = clock;
        context.emit([Op.SvgClock, id, clock]);
      }
      isDue = false;
    },
  };
}
