// Switches a viewer between its DOM and pictures of the tab, and says whether the one on screen can be trusted.
import type { Mirror } from "../../mirror/viewer/mirror";
import type { Stage } from "../../mirror/viewer/stage";
import { hasPage, type SourceState } from "../protocol/messages";
import type { PictureFailure, PictureRequest } from "../protocol/picture";
import { ModePolicy, type PictureCause } from "./mode-policy";
import { PictureReceiver } from "./picture-receiver";

export type Mode = "dom" | "picture";

export interface ModeStatus {
  mode: Mode;
  /** Why the DOM does not show what the tab does, if it is known not to. */
  cause: PictureCause | null;
  /** Whether the source can take pictures. */
  hasPictures: boolean;
}

/** What the status needs to know besides. */
export interface ModeInputs extends ModeStatus {
  /** Whether the DOM on screen is wrong, and a new one has been asked for. */
  isResyncing?: boolean;
  /** How old the picture on screen is at most. Undefined if there is none of this page. */
  pictureAgeMs?: number;
  failure?: PictureFailure;
}

interface ModeHost {
  request(request: PictureRequest): void;
  resync(): void;
  onChange(): void;
}

/** What a viewer knows of its page. */
interface PageFacts {
  source?: SourceState;
  mirror: Mirror | undefined;
  isSynced: boolean;
  keyframeId: number;
}

export class PictureMode {
  readonly receiver: PictureReceiver;
  mode: Mode = "dom";
  cause: PictureCause | null = null;
  readonly #policy = new ModePolicy();
  /** The mode chosen by hand. A choice of the DOM lasts only as long as the cause that it overrules. */
  #choice: Mode | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly host: ModeHost,
    signal: AbortSignal,
  ) {
    const width = () => (stage.viewport?.width ?? 0) * stage.scale * devicePixelRatio;
    this.receiver = new PictureReceiver(stage.picture, { ...host, width });
    signal.addEventListener("abort", () => this.receiver.setActive(false));
  }

  choose(mode: Mode): void {
    this.#choice = mode;
    this.host.onChange();
  }

  pageArrived(mirror: Mirror): void {
    this.#policy.pageArrived(mirror.load);
  }

  layoutChecked(isMatch: boolean): void {
    // A mismatch is to be expected then, and no keyframe would mend it.
    if (this.cause && this.cause !== "layout") return;
    if (this.#policy.layoutChecked(isMatch, Date.now())) this.host.resync();
    this.host.onChange();
  }

  /** Takes the mode that the facts call for. */
  update({ source, mirror, isSynced, keyframeId }: PageFacts): ModeInputs {
    const { receiver } = this;
    const showsPage = mirror !== undefined && (!source || hasPage(source));
    // The cause stays while a keyframe arrives, since that is often of the same document.
    if (!showsPage) this.cause = null;
    else if (isSynced) this.cause = mirror.unmirrored ?? (this.#policy.isMismatched ? "layout" : null);
    if (this.#choice === "dom" && !this.cause) this.#choice = undefined;
    const hasPictures = source?.pictures === true;
    this.mode = hasPictures ? (this.#choice ?? (this.cause ? "picture" : "dom")) : "dom";

    if (this.mode === "dom" || !showsPage) receiver.clear();
    receiver.setActive(this.mode === "picture" && isSynced && source?.status === "live");
    const { shown, failure } = receiver;
    this.stage.picture.style.display = shown ? "" : "none";
    const pictureAgeMs = shown?.keyframe === keyframeId ? Date.now() - shown.takenAt : undefined;
    return {
      mode: this.mode,
      cause: this.cause,
      hasPictures,
      isResyncing: this.#policy.isResyncing,
      pictureAgeMs,
      failure,
    };
  }
}
