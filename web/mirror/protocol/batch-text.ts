// Rewrites the parts of a batch that hold a page's words, and leaves its structure as it is.
import { type Batch, CLOSE, Op } from "./ops";

export interface TextMapper {
  /** Rewrites the data of the text node `id`. */
  text(data: string, id: number): string;
  /** Rewrites an attribute's value. `isEdit` is false for one that its element was added with. */
  attribute(name: string, value: string, isEdit: boolean): string;
  /** Rewrites a dialog's words. */
  message(text: string): string;
  /** Rewrites a field's value. */
  value?(text: string): string;
}

export function mapBatchText([stream, ...ops]: Batch, mapper: TextMapper): Batch {
  const map = (op: Op): Op => {
    if (op[0] === Op.Text) return [op[0], op[1], mapper.text(op[2], op[1])];
    if (op[0] === Op.Attribute && op[3] !== null)
      return [op[0], op[1], op[2], mapper.attribute(op[2], op[3], true)];
    if (op[0] === Op.Value && typeof op[2] === "string" && mapper.value)
      return [op[0], op[1], mapper.value(op[2])];
    if (op[0] === Op.Dialog && op[1]) {
      const { message, defaultValue } = op[1];
      return [
        op[0],
        {
          ...op[1],
          message: mapper.message(message),
          defaultValue: defaultValue && mapper.message(defaultValue),
        },
      ];
    }
    if (op[0] !== Op.Add) return op;
    let id = op[3] - 1;
    const tokens = op[4].map((token) => {
      if (token === CLOSE) return token;
      id++;
      if (typeof token === "string") return mapper.text(token, id);
      // An element is its name, then attribute names and values in turn.
      return token.map((part, at) =>
        at > 0 && at % 2 === 0 ? mapper.attribute(token[at - 1] ?? "", part, false) : part,
      );
    });
    return [op[0], op[1], op[2], op[3], tokens];
  };
  return [stream, ...ops.map(map)];
}
