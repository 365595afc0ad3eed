// Splits text in any script into words and compares them, ignoring case, width and accents.

const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
/** The marks to remove. In Thai, kana and the Indic scripts a mark makes another word, so those stay. */
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}])[\p{M}ـ]+/gu;
const SCRIPT_WITHOUT_SPACES =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
/** Plain forms of the letters that Unicode does not decompose. */
const PLAIN_LETTERS: Record<string, string> = {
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
const MIN_STEM_CHARS = 4;
const MAX_SUFFIX_CHARS = 3;

/** Returns text in lower case, without accents, and with a space for each run of punctuation. */
export function normalize(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .normalize("NFD")
    .replace(ACCENTS, "")
    .normalize("NFC")
    .replace(/\P{ASCII}/gu, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ");
}

function splitWords(text: string): string[] {
  return [...SEGMENTER.segment(normalize(text))].flatMap(({ segment, isWordLike }) =>
    // Arabic joins its article to the word.
    isWordLike ? segment.replace(/^(?:[وبف]?ال|لل)(?=...)/, "") : [],
  );
}

/** Words that say nothing of a task's subject. */
const STOP_WORDS = new Set(
  splitWords(`a an and are as at be by do for from i in is it me my of on or s that the then this to what with you your
    please go open click http https www com
    au de des du el en es et la las le les los mi o para por pour que sur un una une y
    das dem den der die ein eine für im mit und von zu
    в и из к мне на не по с что إلى على عن في من و
    的 了 和 在 我 是 请 一个 して する ます です から まで ください
    การ ของ ที่ และ ใน ให้ ไป`),
);
const isStopWord = (word: string): boolean => STOP_WORDS.has(word) || /^\p{sc=Hiragana}$/u.test(word);

/** Returns a text's distinct words. Stop words count only if there is nothing else. */
export function wordsOf(text: string): Set<string> {
  const all = splitWords(text);
  const significant = all.filter((word) => !isStopWord(word));
  return new Set(significant.length > 0 ? significant : all);
}

/** Whether two words differ only in an ending or, where no spaces say so, in where they were cut. */
function areVariants(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (SCRIPT_WITHOUT_SPACES.test(short)) return short.length > 1 && long.includes(short);
  if (short.length === MIN_STEM_CHARS - 1) return long === `${short}s`;
  const stem = Math.max(MIN_STEM_CHARS, short.length - 1, long.length - MAX_SUFFIX_CHARS);
  return short.length >= stem && long.startsWith(short.slice(0, stem)) && !/\d/.test(long);
}

/** Scores 1 if `word` is among `words`, a half if another form of it is, else 0. */
export function matchScore(word: string, words: Set<string>): number {
  if (words.has(word)) return 1;
  for (const other of words) if (areVariants(word, other)) return 0.5;
  return 0;
}

/** Returns the share of all their words that two sets have in common. */
export function similarity(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared || 1);
}
