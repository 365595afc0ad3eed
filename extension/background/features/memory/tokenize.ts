// Words in any script, folded so that case, width and accents do not matter.

const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
/** In Thai, kana and the Indic scripts a mark makes another word, so those stay. */
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}])[\p{M}ـ]+/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
/** Letters that Unicode does not take apart. */
const PLAIN: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  ة: "ه",
  ى: "ي",
};
const SHORTEST_STEM = 4;
const LONGEST_ENDING = 3;

export function fold(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .normalize("NFD")
    .replace(ACCENTS, "")
    .normalize("NFC")
    .replace(/\P{ASCII}/gu, (letter) => PLAIN[letter] ?? letter)
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ");
}

function split(text: string): string[] {
  return [...SEGMENTER.segment(fold(text))].flatMap(({ segment, isWordLike }) =>
    // Arabic joins its article to the word.
    isWordLike ? segment.replace(/^(?:[وبف]?ال|لل)(?=...)/, "") : [],
  );
}

/** Words that say nothing of a task's subject. */
const FILLER = new Set(
  split(`a an and are as at be by do for from i in is it me my of on or s that the then this to what with you your
    please go open click http https www com
    au de des du el en es et la las le les los mi o para por pour que sur un una une y
    das dem den der die ein eine für im mit und von zu
    в и из к мне на не по с что إلى على عن في من و
    的 了 和 在 我 是 请 一个 して する ます です から まで ください
    การ ของ ที่ และ ใน ให้ ไป`),
);
const isFiller = (word: string): boolean => FILLER.has(word) || /^\p{sc=Hiragana}$/u.test(word);

/** Its distinct words. Fillers count only if there is nothing else. */
export function wordsOf(text: string): Set<string> {
  const all = split(text);
  const telling = all.filter((word) => !isFiller(word));
  return new Set(telling.length > 0 ? telling : all);
}

/** Whether two words differ only in an ending or, where no spaces say so, in where they were cut. */
function areAkin(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (UNSPACED.test(short)) return short.length > 1 && long.includes(short);
  const stem = Math.max(SHORTEST_STEM, short.length - 1, long.length - LONGEST_ENDING);
  return short.length >= stem && long.startsWith(short.slice(0, stem)) && !/\d/.test(long);
}

/** 1 if `word` is among `words`, a half if another form of it is, else 0. */
export function match(word: string, words: Set<string>): number {
  if (words.has(word)) return 1;
  for (const other of words) if (areAkin(word, other)) return 0.5;
  return 0;
}

/** The share of their words that both have. */
export function similarity(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared || 1);
}

/** One line of at most `most` characters. Half a surrogate pair would be refused by sync. */
export function clip(text: string, most: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return (line.length > most ? `${line.slice(0, most - 1)}…` : line).replace(/\p{Cs}/gu, "");
}
