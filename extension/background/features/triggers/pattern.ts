// Regular expressions in linear time. The engine's own can take years over one line, and nothing can
// stop it in a worker, so it judges single characters only, and all paths are followed in step.

export const MAX_PATTERN_CHARS = 1000;
const MAX_TEXT_CHARS = 10_000;
/** A counted repeat is spelt out, so this bounds the work for each character. */
const MAX_STATES = 2000;
const TOKEN =
  /\[(?:\\.|[^\]\\])*\]|\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|0[0-7]{0,2}|.)|\((?:\?(?:<[^=!>]+>|<?.))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gs;
const REPEAT = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})/;
const ANCHOR = /^(\^|\$|\\b|\\B)$/;

interface State {
  /** Sticky. It must match here before `next` is reached. */
  test?: RegExp;
  takesChar?: boolean;
  next: State[];
  seenAt?: number;
}
/** Makes the states of a piece of the pattern, given what follows it. */
type Piece = (next: State) => State;

function compile(pattern: string, end: State): State {
  const tokens = [...(pattern.match(TOKEN) ?? [])];
  let count = 0;
  const state = (made: State): State => {
    if (++count > MAX_STATES) throw new Error("its repeats are too large");
    return made;
  };
  const atom = (token: string): Piece => {
    if (/^(\\[1-9k]|\(\?(?!:|<[^=!]))/.test(token))
      throw new Error("back-references, look-arounds and flags are not supported");
    if (token.startsWith("(")) return alternatives();
    const test = new RegExp(token, "y");
    return (next) => state({ test, takesChar: !ANCHOR.test(token), next: [next] });
  };
  const repeated = (piece: Piece): Piece => {
    const [isRepeat, sign, from, comma, to] = REPEAT.exec(tokens[0] ?? "") ?? [];
    if (!isRepeat) return piece;
    tokens.shift();
    const least = Number(from ?? sign === "+");
    const most = sign === "?" ? 1 : sign || (comma && !to) ? undefined : Number(to || from);
    return (next) => {
      let start = state({ next: [next] });
      if (most === undefined) start.next.push(piece(start));
      for (let more = least; more < (most ?? 0); more++) start = state({ next: [piece(start), next] });
      for (let done = 0; done < least; done++) start = piece(start);
      return start;
    };
  };
  const alternatives = (): Piece => {
    const branches: Piece[][] = [[]];
    for (let token = tokens.shift(); token && token !== ")"; token = tokens.shift()) {
      if (token === "|") branches.push([]);
      else branches.at(-1)?.push(repeated(atom(token)));
    }
    return (next) =>
      state({ next: branches.map((pieces) => pieces.reduceRight((after, piece) => piece(after), next)) });
  };
  return alternatives()(end);
}

/** Whether `pattern` matches anywhere in the start of `text`. Throws if the pattern is not supported. */
export function matchesPattern(pattern: string, whole: string): boolean {
  const [text, end]: [string, State] = [whole.slice(0, MAX_TEXT_CHARS), { next: [] }];
  // The engine's parser goes first, so that only well-formed patterns reach ours.
  const start = compile(new RegExp(pattern).source, end);
  let reached: State[] = [];
  for (let at = 0; at <= text.length; at++) {
    const open = [start, ...reached];
    reached = [];
    for (let state = open.pop(); state; state = open.pop()) {
      if (state === end) return true;
      if (state.seenAt === at) continue;
      state.seenAt = at;
      if (state.test) state.test.lastIndex = at;
      if (state.test?.test(text) !== false) (state.takesChar ? reached : open).push(...state.next);
    }
  }
  return false;
}
