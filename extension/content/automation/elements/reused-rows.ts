// Notices that a list has put another item into a row's elements, as many do when they sort, filter or delete.
/// <reference lib="esnext.collection" />

const ROWS = "tr,li,[role=row],[role=listitem],[role=option],[role=treeitem]";

/** Which item a row showed, and which its whole list did, when an agent was last told of an element in it. */
export interface SeenRow {
  row: Element;
  key: string;
  listKeys: Set<string>;
}

function* trimmedTexts(row: Element): Generator<string> {
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) yield texts.currentNode.nodeValue?.trim() ?? "";
}

/** Returns the text that tells a row from the others: its first that has a letter and is no relative time. */
function keyOf(row: Element): string {
  for (const text of trimmedTexts(row)) if (/\p{L}/u.test(text) && !/\bago$/.test(text)) return text;
  return "";
}

/** Reads lists at one moment. It caches, so it must not be kept. */
export class RowReader {
  readonly #lists = new Map<Element | null, Set<string>>();

  /** Returns the row around an element, unless another row starts with the same text. */
  see(element: Element): SeenRow | undefined {
    const row = Element.prototype.closest.call(element, ROWS);
    if (!row) return undefined;
    const [key, listKeys] = [keyOf(row), this.#uniqueKeysBeside(row)];
    return listKeys.has(key) ? { row, key, listKeys } : undefined;
  }

  /** Whether a row shows another item now. One that was only edited does not: its list is otherwise the same. */
  isReused({ row, key, listKeys }: SeenRow): boolean {
    const current = keyOf(row);
    if (current === key || !current) return false;
    const keys = this.#uniqueKeysBeside(row);
    if (keys.has(key) || listKeys.has(current)) return true;
    // A header or a total may stay among the rows of a new list.
    const isNewList = keys.has(current) && listKeys.difference(keys).size > Math.max(1, listKeys.size / 2);
    // Every row also starts otherwise after a table's columns have changed places.
    return isNewList && ![...trimmedTexts(row)].includes(key);
  }

  #uniqueKeysBeside({ parentElement: list }: Element): Set<string> {
    let keys = this.#lists.get(list);
    if (!keys) {
      const byKey = Map.groupBy(list?.children ?? [], keyOf);
      keys = new Set([...byKey].flatMap(([key, rows]) => (key && rows.length === 1 ? key : [])));
      this.#lists.set(list, keys);
    }
    return keys;
  }
}
