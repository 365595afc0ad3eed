// Takes the copies of a page's typed secrets out of each batch. It runs after the fields have been read, so a
// value and its copy are hidden in the same batch. A page with no secret pays nothing for it.
import { isDocument, nodeType, walk } from "../dom";
import { mapBatchText } from "../protocol/batch-text";
import { type Batch, Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { mayRepeat, readAddress, readAttribute, readField, readText } from "./secret-echoes";
import { isEditable, secretState, textIn } from "./secret-fields";
import { SECRET_PLACEHOLDER } from "./secret-text";
import type { Tree } from "./tree";
import { hideTypedSecrets } from "./typed-secrets";

/** Attributes that hold data or words. In the others, a short secret can only occur by chance. */
const DATA_ATTRIBUTE =
  /^(value|title|alt|label|placeholder|data-.*|ng-reflect-.*|aria-(label|value.*|description))$/;
/** Attributes that selectors and references depend on. */
const STRUCTURE_ATTRIBUTE = /^(id|class|type|role|for|slot|d|points)$/;
/** An editable region with more text is a document, which is not searched for card numbers on each edit. */
const MAX_EDITOR_NODES = 50;
/** How many of a document's fields are read before any of it is sent. */
const MAX_EARLY_FIELDS = 100;

export interface SecretFilter extends Feature {
  /** Starts watching an element that has a `contenteditable` attribute. */
  watchEditor(element: Element): void;
  redact(batch: Batch): Batch;
}

export function filterSecrets(context: Context, tree: Tree): SecretFilter {
  const { typed } = secretState;
  /** The editable regions, and what may be shown of each. */
  const editors = new Map<Element, string>();
  /** The text nodes that were sent with something hidden, and what was sent. */
  const hidden = new Map<Text, string>();
  let isReady = false;
  let isRecheckDue = false;

  /** Reads the editable regions. Returns what stands for each text node of the secret ones, by id. */
  function readEditors(): Map<number, string> {
    const texts = new Map<number, string>();
    for (const editor of editors.keys()) {
      if (!tree.ids.has(editor)) editors.delete(editor);
      else if (isEditable(editor) && editor.childNodes.length <= MAX_EDITOR_NODES) {
        const text = textIn(editor);
        // One whose text is withheld is read each time, as that may end without an edit.
        if (text !== editors.get(editor)) editors.set(editor, readField(editor));
      }
      if (!secretState.fields.has(editor) && !secretState.cards.has(editor)) continue;
      let shown = SECRET_PLACEHOLDER;
      walk(editor, (node) => {
        if (nodeType(node) !== Node.TEXT_NODE || !(node as Text).data.trim()) return;
        texts.set(context.idOf(node), shown);
        shown = "";
      });
    }
    return texts;
  }

  function redact(batch: Batch): Batch {
    readAddress(context.window.location.href);
    const editorTexts = readEditors();
    const secrets = typed.list;
    if (secrets.length === 0 && editorTexts.size === 0) return batch;
    let nodes: Map<number, Node> | undefined;
    return mapBatchText(batch, {
      text(data, id) {
        if (editorTexts.has(id)) return editorTexts.get(id) ?? "";
        if (!mayRepeat(data, secrets)) return data;
        nodes ??= textsById();
        const text = nodes.get(id) as Text | undefined;
        if (text?.data !== data) return hideTypedSecrets(data, secrets);
        const shown = readText(text, secrets, isReady);
        if (shown === data) hidden.delete(text);
        else hidden.set(text, shown);
        return shown;
      },
      attribute(name, value, isEdit) {
        if (STRUCTURE_ATTRIBUTE.test(name)) return value;
        return DATA_ATTRIBUTE.test(name)
          ? readAttribute(value, secrets, isEdit)
          : hideTypedSecrets(value, secrets);
      },
      message: (text) => hideTypedSecrets(text, secrets),
    });

    /** Finds the batch's text nodes that may repeat a secret, in one pass over the ids. */
    function textsById(): Map<number, Node> {
      const wanted = new Set<number>();
      mapBatchText(batch, {
        text: (data, id) => {
          if (mayRepeat(data, secrets)) wanted.add(id);
          return data;
        },
        attribute: (_, value) => value,
        message: (text) => text,
      });
      const found = new Map<number, Node>();
      for (const [node, id] of tree.ids) if (wanted.has(id)) found.set(id, node);
      return found;
    }
  }

  return {
    watchEditor: (element) => editors.set(element, ""),
    redact,
    root(root) {
      // A large page is sent in slices, and a copy may come in an earlier one than its field.
      if (!isDocument(root)) return;
      const fields = [...root.querySelectorAll("input:not([type=hidden]),textarea")];
      for (const field of fields.slice(0, MAX_EARLY_FIELDS)) readField(field);
    },
    ready() {
      context.afterSend(() => {
        isReady = true;
      });
    },
    poll() {
      isRecheckDue = hidden.size > 0;
      if (isRecheckDue) context.requestFlush();
    },
    flush() {
      if (!isRecheckDue) return;
      isRecheckDue = false;
      readEditors();
      const secrets = typed.list;
      // A number that turned out to be no card's is shown again.
      for (const [text, shown] of hidden) {
        const id = context.idOf(text);
        if (id && readText(text, secrets, true) === shown) continue;
        hidden.delete(text);
        if (id && !context.privacy.isMasked(text)) context.emit([Op.Text, id, text.data]);
      }
    },
  };
}
