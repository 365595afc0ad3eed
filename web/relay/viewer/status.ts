// Works out the status that a viewer shows from what it knows of the link, the source and the mirror.
import type { PageDialog } from "../../mirror/protocol/ops";
import type { LinkStatus } from "../link";
import type { FocusedField, TabList } from "../protocol/control";
import type { FileChooser } from "../protocol/files";
import { MAX_LABEL_CHARS, type SourceState, type Welcome } from "../protocol/messages";
import type { PictureFailure } from "../protocol/picture";
import { type EncryptionProblem, type EncryptionStatus, isRefusal, NO_ENCRYPTION } from "./channel";
import { MAX_LIVE_AGE_MS } from "./freshness";
import type { ModeInputs, ModeStatus } from "./picture-mode";

export interface ViewerStatus extends ModeStatus {
  state: "connecting" | "live" | "stale" | "offline" | "revoked";
  /** Why it is not live. */
  reason:
    | Exclude<SourceState["status"], "live">
    | EncryptionProblem
    | "reconnecting"
    | "syncing"
    | "behind"
    | "expired"
    | "unmirrored"
    | "picture-pending"
    | `picture-${PictureFailure}`
    | null;
  /** How old the mirror is in whole seconds, while the reason is `behind`, and otherwise 0. */
  behindSeconds: number;
  encryption: EncryptionStatus;
  title: string;
  url: string;
  /** Whether the mirror shows anything, even if it is out of date. */
  hasContent: boolean;
  dialog: PageDialog | null;
  /** Whether audio or video is playing. */
  playing: boolean;
  /** Whether it is silent, as it is until `setMuted(false)` and after a browser has refused sound. */
  muted: boolean;
  /** Who is in control. `unavailable` without a `control` grant, or if the source cannot be controlled. */
  control: "unavailable" | "free" | "mine" | "taken";
  /** The name of the viewer in control. */
  controller: string;
  /** The browser's tabs, known only while in control. */
  tabs: TabList | null;
  /** The text field with the focus, known only while in control of a live page. */
  field: FocusedField | null;
  /** The file chooser that this viewer's input opened. It outlasts a dropped connection. */
  chooser: FileChooser | null;
  /** The optional commands that the source takes. */
  commands: string[];
  /** Chrome's code, or "", if the tab shows an error page. */
  loadError: string | null;
  /** Whether the tab is laid out for this viewer. Null unless it controls a source that can do that. */
  phoneLayout: boolean | null;
  /** Why the last command was refused. `count` rises with each refusal, so that a repeat is shown too. */
  refusal: { reason: string; count: number } | null;
}

export interface StatusInputs
  extends Pick<
    ViewerStatus,
    "hasContent" | "dialog" | "playing" | "muted" | "tabs" | "field" | "chooser" | "refusal" | "encryption"
  > {
  link: LinkStatus;
  welcome?: Welcome;
  /** Undefined until the relay has said. */
  isSourceOnline?: boolean;
  source?: SourceState;
  /** Whether the mirror holds a whole page and every change since. */
  isSynced: boolean;
  /** How old the mirror is at most. Undefined until that is known. */
  ageMs?: number;
  pictures: ModeInputs;
}

/** What a viewer knows before it has connected. */
export const INITIAL_INPUTS: StatusInputs = {
  link: "connecting",
  encryption: NO_ENCRYPTION,
  isSynced: false,
  hasContent: false,
  playing: false,
  muted: true,
  dialog: null,
  tabs: null,
  field: null,
  chooser: null,
  refusal: null,
  pictures: { mode: "dom", cause: null, hasPictures: false },
};

/** What a refused viewer shows in place of the page that it had. */
const NO_PAGE = { source: undefined, hasContent: false, dialog: null, playing: false };

export function viewerStatus(inputs: StatusInputs): ViewerStatus {
  const { tabs, refusal, encryption, muted } = inputs;
  const { source, hasContent, dialog, playing } = isRefusal(encryption.problem) ? NO_PAGE : inputs;
  const label = (text = "") => text.slice(0, MAX_LABEL_CHARS);
  const control = controlState(inputs);
  const { mode, cause, hasPictures } = inputs.pictures;
  const connection = connectionState(inputs);
  return {
    ...connection,
    behindSeconds: connection.reason === "behind" ? Math.floor((shownAgeMs(inputs) ?? 0) / 1000) : 0,
    ...{ hasContent, dialog, playing, muted, control, refusal, mode, cause, hasPictures, encryption },
    title: label(source?.title),
    url: label(source?.url),
    controller: label(source?.control?.holder?.name),
    field: control === "mine" && connection.state === "live" ? inputs.field : null,
    chooser: inputs.chooser,
    commands: source?.commands ?? [],
    loadError: source?.loadError?.slice(0, MAX_LABEL_CHARS) ?? null,
    phoneLayout: control === "mine" ? (source?.phoneLayout ?? null) : null,
    tabs: control === "mine" ? tabs : null,
  };
}

/** Whether commands cannot reach the browser, because it or this device has lost its connection. */
export const isOutOfReach = ({ state, reason }: ViewerStatus): boolean =>
  state === "offline" || reason === "reconnecting";

const shownAgeMs = ({ ageMs, pictures }: StatusInputs): number | undefined =>
  pictures.mode === "picture" ? pictures.pictureAgeMs : ageMs;

/** Says why the picture on screen is not live, or returns null if it is. */
function pictureReason({
  pictures: { pictureAgeMs, failure },
  dialog,
}: StatusInputs): ViewerStatus["reason"] {
  if (pictureAgeMs !== undefined && pictureAgeMs <= MAX_LIVE_AGE_MS) return null;
  // A page that shows a dialog does nothing else, so no picture can be taken of it.
  if (dialog) return "picture-pending";
  if (failure) return `picture-${failure}`;
  return pictureAgeMs === undefined ? "picture-pending" : "behind";
}

function connectionState(inputs: StatusInputs): Pick<ViewerStatus, "state" | "reason"> {
  const { link, isSourceOnline, source, isSynced, welcome, hasContent, ageMs, pictures } = inputs;
  const waiting = hasContent ? "stale" : "connecting";
  if (link === "expired") return { state: "revoked", reason: "expired" };
  if (link === "revoked" || link === "replaced") return { state: "revoked", reason: null };
  const { problem } = inputs.encryption;
  if (problem && isSourceOnline !== false) return { state: "stale", reason: problem };
  if (link !== "open" || isSourceOnline === undefined)
    return { state: waiting, reason: welcome ? "reconnecting" : null };
  if (!isSourceOnline) return { state: "offline", reason: null };
  const status = source?.status ?? "live";
  if (status !== "live") return { state: status === "loading" ? waiting : "stale", reason: status };
  if (isSynced && pictures.mode === "picture") {
    const reason = pictureReason(inputs);
    return { state: reason ? "stale" : "live", reason };
  }
  if (!isSynced || ageMs === undefined || pictures.isResyncing) return { state: waiting, reason: "syncing" };
  if (pictures.cause) return { state: "stale", reason: "unmirrored" };
  return ageMs > MAX_LIVE_AGE_MS ? { state: "stale", reason: "behind" } : { state: "live", reason: null };
}

function controlState({ source, welcome, encryption }: StatusInputs): ViewerStatus["control"] {
  if (!source?.control || encryption.problem || (welcome?.scope !== "control" && welcome?.scope !== "help"))
    return "unavailable";
  const { holder } = source.control;
  if (!holder) return "free";
  return holder.peer === welcome.peer ? "mine" : "taken";
}
