// Takes secrets out of the mirror's ops: those known by their shape, and those that the vault has filled in.
import {
  hideSecretsByShape,
  hideTokensInAttribute,
  hideTokensInText,
} from "../../../web/mirror/capture/secret-urls";
import { mapBatchText } from "../../../web/mirror/protocol/batch-text";
import { type Batch, CLOSE, Op } from "../../../web/mirror/protocol/ops";
import { hideVaultSecrets, vaultSecrets } from "../../shared/redact";

/**
 * Redacts a batch. The worker does this and not the recorder, since a page that comes later may repeat a secret
 * too, and since it costs the page no time.
 */
export const redactBatch = (batch: Batch): Batch =>
  mapBatchText(hideFilledSecrets(batch), {
    text: hideSecretsByShape,
    message: hideSecretsByShape,
    value: hideTokensInText,
    attribute: hideTokensInAttribute,
  });

/** Whether a page has repeated one of the vault's secrets. The boxes of a layout check could then tell its length. */
let isSecretInText = false;

function hideFilledSecrets(batch: Batch): Batch {
  if (vaultSecrets.list.length === 0) {
    isSecretInText = false;
    return batch;
  }
  const [stream, ...ops] = batch;
  const textsOf = (op: Op): string[] => {
    if (op[0] === Op.Add) return op[4].filter((token) => typeof token === "string");
    return op[0] === Op.Text ? [op[2]] : [];
  };
  const originals = ops.flatMap(textsOf);
  const hidden = vaultSecrets.hideAcross(originals);
  isSecretInText ||= hidden.some((text, i) => text !== originals[i]);
  const texts = hidden.values();
  const nextText = () => texts.next().value ?? "";
  const redact = (op: Op): Op => {
    if (op[0] === Op.Text) return [op[0], op[1], nextText()];
    if (op[0] === Op.LayoutCheck) return isSecretInText ? [op[0], []] : op;
    if (op[0] === Op.Attribute) return [op[0], op[1], op[2], hideVaultSecrets(op[3])];
    if (op[0] !== Op.Add) return op[0] === Op.Asset ? op : hideVaultSecrets(op);
    // An element is its name, then attribute names and values in turn. A viewer would refuse a changed name.
    const tokens = op[4].map((token) => {
      if (typeof token === "string") return nextText();
      return token === CLOSE
        ? token
        : token.map((part, at) => (at > 0 && at % 2 === 0 ? vaultSecrets.hide(part) : part));
    });
    return [op[0], op[1], op[2], op[3], tokens];
  };
  return [stream, ...ops.map(redact)];
}
