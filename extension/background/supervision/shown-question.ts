// Chooses the open question whose tab viewers are shown, and outlines its control in the mirror.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { serialQueue } from "../../../web/util/async";
import type { Approvals, PendingQuestion } from "../dispatch/approvals";
import { callContentScript } from "../platform/content-rpc";
import { whileSet } from "../platform/scoped";

export class ShownQuestion {
  /** The question that a viewer asked to see. */
  readonly chosenId = signal<string | undefined>();
  /** Among those with a tab: the chosen one, else the oldest that viewers may answer, else the oldest. */
  readonly current: ReadonlySignal<PendingQuestion | undefined>;

  /** `sharedTabId` is the tab that viewers see, which differs from the question's if a controller holds another. */
  constructor(
    approvals: Approvals,
    answerable: ReadonlySignal<PendingQuestion[]>,
    sharedTabId: ReadonlySignal<number | null | undefined>,
  ) {
    const ranked = computed(() => {
      const all = [...answerable.value, ...approvals.pending.value].filter(
        ({ tabId }) => tabId !== undefined,
      );
      return [...all.filter(({ id }) => id === this.chosenId.value), ...all];
    });
    this.current = computed(() => ranked.value[0]);
    const outlined = computed(() => ranked.value.find(({ tabId }) => tabId === sharedTabId.value));
    const inOrder = serialQueue();
    whileSet(outlined, ({ tabId, element, kind }, ended) => {
      if (tabId === undefined || !element) return;
      const frame = { tabId, frameId: element.frameId };
      // The page may have been replaced, and then there is nothing to outline.
      const setOutline = (...target: [handle?: string, isStart?: boolean]) =>
        void inOrder(() => callContentScript(frame, "setOutline", ...target)).catch(() => undefined);
      setOutline(element.handle, kind === "turn");
      ended.addEventListener("abort", () => setOutline());
    });
  }
}
