// Builds a session's manifest: the steps that a replay would take, and the approval that each one needs.

import { hashJson } from "../../../shared/canonical-json";
import { originOf } from "../../../shared/sites";
import type { Tool, ToolRegistry } from "../../dispatch/tool";
import { refusalOf, resultOf, type Session, type SessionStep } from "./session";

/** Returns the part of a manifest that is hashed and signed. Changing it makes every stored signature invalid. */
function signedContentOf(session: Session) {
  return {
    kind: "fsb-browser-replay-manifest",
    version: 1,
    provenance: session.isSynced ? "synced" : "local",
    sessionId: session.id,
    task: session.task,
    recordedAt: session.startTime,
    source: session.source,
    startUrl: session.steps.find(({ url }) => originOf(url))?.url ?? session.urls[0] ?? "",
    origins: session.origins,
    outcome: session.status,
    droppedSteps: session.droppedSteps ?? 0,
    steps: session.steps.map((step, index) => {
      const { tool, success, logicalTab, url, elements, isPopup, isRedacted = false } = step;
      return {
        id: `step-${index + 1}`,
        index,
        tool,
        arguments: step.arguments,
        isRedacted,
        result: resultOf(step),
        success,
        mayHaveExecuted: step.mayHaveExecuted,
        target: { logicalTab, url, origin: originOf(url), isPopup, elements },
      };
    }),
  };
}
type SignedContent = ReturnType<typeof signedContentOf>;

export const manifestHashOf = (session: Session): string => hashJson(signedContentOf(session));

/** How a replay treats one step. It is not signed, but decided afresh from the tool at each use. */
interface ReplayRule {
  risk: "read" | "navigation" | "write" | "destructive" | "arbitrary-code" | "inspect-only";
  /** A replay stops at `needs-input`, and passes over `unsupported`. */
  availability: "ready" | "approval-once" | "approval-per-step" | "needs-input" | "unsupported";
  reason: string;
}

const skip = (reason: string): ReplayRule => ({ risk: "inspect-only", availability: "unsupported", reason });
const stop = (reason: string): ReplayRule => ({ risk: "inspect-only", availability: "needs-input", reason });
const ask = (risk: ReplayRule["risk"], reason: string): ReplayRule => ({
  risk,
  availability: "approval-per-step",
  reason,
});

const REFUSALS = {
  refused: "The user refused it when it was recorded.",
  unanswered: "The user did not answer when it was recorded.",
};

function replayRuleOf(step: SessionStep, tool: Tool | undefined): ReplayRule {
  const { success, mayHaveExecuted, isRedacted, errorCode } = step;
  const refusal = refusalOf(step);
  const kind = tool?.replay?.kind;
  if (!tool) return stop("This version has no such tool.");
  if (tool.group === "lifecycle" || tool.group === "visual")
    return skip("It only marks the task's start or end.");
  if (errorCode === "FORM_INCOMPLETE") return stop("It filled only part of a form.");
  // What came before the question, such as typing, may have run, and the later steps may need it.
  if (refusal) return (mayHaveExecuted ? stop : skip)(REFUSALS[refusal]);
  if (mayHaveExecuted && tool.effect !== "read")
    return stop("Nobody knows whether it ran when it was recorded.");
  if (!success) return skip("It failed when it was recorded.");
  if (kind === "needs-person") return stop("It needs a person or the vault.");
  if (kind === "skip") return skip("It means nothing outside its own run.");
  if (tool.effect === "read" || kind === "read")
    return isRedacted
      ? skip("It only reads, and part of it was not kept.")
      : { risk: "read", availability: "ready", reason: "It only reads." };
  if (isRedacted) return stop("A secret, a file's path or a long text in it was not kept.");
  if (kind === "navigation") return { risk: "navigation", availability: "ready", reason: "It loads a page." };
  if (kind === "script") return ask("arbitrary-code", "It can run code in the page.");
  if (kind === "coordinates") return ask("write", "It acts at a point, whatever is there now.");
  // A recipe may have changed since the recording, so none is taken to be harmless.
  if (tool.isDestructive || tool.group !== "manual") return ask("destructive", "It may be hard to undo.");
  return { risk: "write", availability: "approval-once", reason: "It acts on the page." };
}

export type ManifestStep = SignedContent["steps"][number] & {
  replay: ReplayRule;
  /** Whether the replay first opens a tab at `target.url`. */
  opensTab: boolean;
  /** Whether it changed the page when it was recorded, if its tool tells. */
  hadEffect?: boolean;
};
export type Manifest = Omit<SignedContent, "steps"> & {
  steps: ManifestStep[];
  manifestHash: string;
  /** Whether this browser signed exactly these steps. */
  verified: boolean;
  /** Whether a replay would do something before it stops. */
  isRunnable: boolean;
};

export function buildManifest(session: Session, verified: boolean, tools: ToolRegistry): Manifest {
  const content = signedContentOf(session);
  // The logical tabs that the replay has by then. "" stands for a step without a tab.
  const openTabs = new Set([""]);
  const steps = content.steps.map((step) => {
    const tool = tools.get(step.tool);
    const recorded = session.steps[step.index] as SessionStep;
    const replay = session.deletedSteps
      ? skip("The steps before it were deleted.")
      : replayRuleOf(recorded, tool);
    const { logicalTab, isPopup } = step.target;
    const willRun = replay.availability !== "unsupported";
    const opensTab = willRun && !openTabs.has(logicalTab) && !isPopup && !tool?.replay?.opensTab;
    if (willRun) openTabs.add(logicalTab);
    return { ...step, replay, opensTab, hadEffect: recorded.hadEffect };
  });
  const first = steps.find(({ replay }) => replay.availability !== "unsupported");
  const isRunnable = first !== undefined && first.replay.availability !== "needs-input";
  return { ...content, steps, manifestHash: manifestHashOf(session), verified, isRunnable };
}
