// Tracks what file fields show: the name of the one chosen file, or the number of several.
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { HookEvent } from "./hook-events";
import { maskText } from "./privacy";
import { isSecret } from "./secret-fields";
import { SECRET_PLACEHOLDER } from "./secret-text";
import { hideSecretsByShape } from "./secret-urls";

export function trackFiles(context: Context): Feature {
  /** The fields that hold files, with what was sent for each. */
  const sent = new Map<Node, string>();

  function check(node: Node): void {
    const field = node as HTMLInputElement;
    if (field.type !== "file" && !sent.has(field)) return;
    const id = context.idOf(field);
    const count = field.files?.length ?? 0;
    let name = count === 1 ? hideSecretsByShape(field.files?.[0]?.name ?? "") : "";
    if (name && isSecret(field)) name = SECRET_PLACEHOLDER;
    else if (context.privacy.isMasked(field)) name = maskText(name);
    const shown = count > 0 ? `${count} ${name}` : undefined;
    if (!id || shown === sent.get(field)) return;
    if (shown) sent.set(field, shown);
    else sent.delete(field);
    context.emit([Op.Files, id, count, name]);
  }

  return {
    tags: ["input"],
    element: check,
    removed: (field) => sent.delete(field),
    events: { change: check },
    hookEvents: { [HookEvent.Field]: check },
    poll() {
      for (const field of sent.keys()) check(field);
    },
  };
}
