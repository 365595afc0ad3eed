// A scrolling area that keeps its end in view as it grows, unless the reader has scrolled up.

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { Button } from "../ui/button";
import { useWhileMounted } from "../ui/hooks";

/** A reader this close to the end is at the end. */
const END_MARGIN_PX = 24;

interface Props {
  /** Whether the newest content is at the start instead. */
  isNewestFirst: boolean;
  /** The log goes to its newest content whenever this changes. */
  jumpCount: number;
  children: ComponentChildren;
}

export function ChatLog({ isNewestFirst, jumpCount, children }: Props): JSX.Element {
  const [scroller, content] = [useRef<HTMLElement>(null), useRef<HTMLDivElement>(null)];
  const isFollowing = useRef(true);
  const lastTop = useRef(0);
  const [isAway, setIsAway] = useState(false);

  const isAtEnd = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement) =>
    scrollHeight - scrollTop - clientHeight <= END_MARGIN_PX;
  const update = () => {
    const log = scroller.current;
    if (!log || isNewestFirst) return setIsAway(false);
    if (isFollowing.current) log.scrollTop = log.scrollHeight;
    isFollowing.current = isAtEnd(log);
    lastTop.current = log.scrollTop;
    setIsAway(!isFollowing.current);
  };
  const jump = () => {
    isFollowing.current = true;
    if (isNewestFirst) scroller.current?.scrollTo(0, 0);
    update();
  };
  // Content that grows moves the end away too, so only a move upwards means that the reader left it.
  const onScroll = ({ currentTarget: log }: { currentTarget: HTMLElement }) => {
    if (log.scrollTop < lastTop.current && !isAtEnd(log)) isFollowing.current = false;
    else if (isAtEnd(log)) isFollowing.current = true;
    lastTop.current = log.scrollTop;
    setIsAway(!isFollowing.current && !isNewestFirst);
  };
  useLayoutEffect(jump, [jumpCount, isNewestFirst]);
  useWhileMounted(
    (signal) => {
      const observer = new ResizeObserver(update);
      for (const element of [scroller.current, content.current]) if (element) observer.observe(element);
      signal.addEventListener("abort", () => observer.disconnect());
      // What the reader unfolds stays where it is.
      const onClick = ({ target }: Event) => {
        if ((target as Element).closest("summary")) isFollowing.current = false;
      };
      content.current?.addEventListener("click", onClick, { signal });
    },
    [isNewestFirst],
  );

  return (
    <div class="chat-log">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else to focus */}
      <section ref={scroller} aria-label={t("chat")} tabIndex={0} onScroll={onScroll}>
        <div ref={content}>{children}</div>
      </section>
      {isAway && <Button label={t("chat-newest")} icon="chevron" onClick={jump} />}
    </div>
  );
}
