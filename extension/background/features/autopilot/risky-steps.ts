// Has a run's risky steps approved, and lets its model declare a step risky. A declaration can only add a question.
import { toLine } from "../../../../web/util/text";
import { hideVaultSecrets, redactText, redactUrl } from "../../../shared/redact";
import { hideTypedSecrets } from "../../../shared/typed-secrets";
import type { Schema } from "../../dispatch/arguments";
import type { CallOptions, Result, Tool } from "../../dispatch/tool";
import type { SteeringMessage } from "./run";

const APPROVAL_TIMEOUT_MS = 300_000;
const MAX_SHOWN_CHARS = 500;
const MAX_SHOWN_MESSAGES = 3;
/** What models write into an optional argument that they have no use for. */
const NO_RISK = /^(no(ne| risk)?|false|null|n\/a|safe|0|-)?\.?$/i;

/** The argument that the model gets on each acting tool. The tool itself never sees it. */
export const riskArgument = ({ effect }: Tool): Record<string, Schema> =>
  effect === "write" ? { risk: { type: "string", description: "Only if it needs approval: why" } } : {};

/** Makes a line for a question, which dashboards see too. Secrets go first, since a cut one is not recognised. */
const toShown = (text: string): string =>
  toLine(redactText(hideTypedSecrets(hideVaultSecrets(text))), MAX_SHOWN_CHARS);

/** The options with which a call of the model's is approved before it pays, sends or deletes. */
export function approvalOptions(
  tool: Tool,
  { risk, url }: Result,
  task: string,
  messages: SteeringMessage[] = [],
): CallOptions {
  const given = typeof risk === "object" ? JSON.stringify(risk) : String(risk ?? "").trim();
  const isDeclared = tool.effect === "write" && !NO_RISK.test(given);
  const reason = isDeclared && risk !== true ? [`The model’s reason: “${toShown(given)}”`] : [];
  const linesFor = (page: string) => [
    ...(page ? [`On ${redactUrl(page)}`] : []),
    `Task: ${toShown(task)}`,
    ...messages.slice(-MAX_SHOWN_MESSAGES).map(({ text }) => `Later message: ${toShown(text)}`),
  ];
  const request = { ownerOnly: false, timeoutMs: APPROVAL_TIMEOUT_MS };
  const detail = (page: string) => [...reason, ...linesFor(page)].join("\n");
  if (!isDeclared || tool.asksIfRisky) return { riskyStepApproval: { ...request, detail, isDeclared } };
  const address = typeof url === "string" ? `Address: ${toShown(url)}\n` : "";
  const title = `Go on with “${tool.name.replaceAll("_", " ")}”? The model calls it risky.`;
  return {
    approval: { ...request, title, detail: (page) => address + detail(page) },
    riskyStepApproval: { ...request, detail },
  };
}
