// Decides how a replay that reached its last step ended, by comparing what it did with the recording.
import { truncate } from "../../../../web/util/text";
import type { ToolRegistry } from "../../dispatch/tool";
import { describeStep } from "./describe-step";
import type { SessionOutcome } from "./journal";
import type { Manifest, ManifestStep } from "./manifest";

const MAX_DESCRIPTION_CHARS = 300;
const MAX_LISTED_STEPS = 5;

/** The steps that a replay ran without an error, each with whether it changed the page, if its tool tells. */
export type StepEffects = Map<ManifestStep, boolean | undefined>;

export const describeManifestStep = (step: ManifestStep, tools: ToolRegistry): string =>
  describeStep({ ...step, elements: step.target.elements }, tools);

export const summariseStep = (step: ManifestStep, tools: ToolRegistry): string =>
  truncate(describeManifestStep(step, tools), MAX_DESCRIPTION_CHARS);

/** Whether a step does more than read or load a page, or would have if it were not left out. */
function isAction({ tool, replay: rule }: ManifestStep, tools: ToolRegistry): boolean {
  if (rule.availability !== "unsupported") return rule.risk !== "read" && rule.risk !== "navigation";
  const { effect, group, replay } = tools.get(tool) ?? {};
  const isWrite = effect === "write" || (effect === "control" && group === "capability");
  return isWrite && replay?.kind !== "navigation" && replay?.kind !== "read";
}

/** A replay is `completed` only if its actions changed the page where the recording's did. */
export function replayOutcome(
  { steps, droppedSteps }: Manifest,
  effects: StepEffects,
  tools: ToolRegistry,
): SessionOutcome {
  const ran = `Ran ${effects.size} of the ${steps.length} recorded steps.`;
  const dropped = droppedSteps ? ` The ${droppedSteps} after them were not kept.` : "";
  const outcome = (status: SessionOutcome["status"], ...lines: string[]) => ({
    status,
    result: [ran + dropped, ...lines].join("\n"),
  });
  const list = (listed: ManifestStep[], explain: (step: ManifestStep) => string) => [
    ...listed
      .slice(0, MAX_LISTED_STEPS)
      .map((step) => `Step ${step.index + 1}, ${summariseStep(step, tools)}: ${explain(step)}`),
    ...(listed.length > MAX_LISTED_STEPS ? [`And ${listed.length - MAX_LISTED_STEPS} more.`] : []),
  ];
  // A field may hold its value already, and an element may be in view already.
  const onlyFillsOrReveals = ({ tool }: ManifestStep) => tools.get(tool)?.replay?.ignoresLabel === true;

  const actions = steps.filter((step) => isAction(step, tools));
  const actionsRun = actions.filter((step) => effects.has(step));
  const lostEffects = actionsRun.filter((step) => step.hadEffect && effects.get(step) === false);
  const explainLoss = () => "It had no effect, though it had one when it was recorded.";
  const changedNothing = actionsRun.every((step) => effects.get(step) === false);

  if (effects.size === 0)
    return outcome("failed", "Nothing changed, since every step failed or was left out.");
  if (actions.length > 0 && actionsRun.length === 0)
    return outcome(
      "partial",
      "Nothing changed, since every action was left out.",
      ...list(actions, ({ replay }) => replay.reason),
    );
  if (changedNothing && lostEffects.length > 0)
    return outcome("failed", "Nothing changed.", ...list(lostEffects, explainLoss));
  if (changedNothing && !actionsRun.every(onlyFillsOrReveals))
    return outcome("partial", "Nothing changed, and no change was seen when it was recorded either.");
  const failedActions = lostEffects.filter((step) => !onlyFillsOrReveals(step));
  return outcome(
    failedActions.length > 0 || droppedSteps ? "partial" : "completed",
    ...list(failedActions, explainLoss),
  );
}
