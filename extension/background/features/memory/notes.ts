// The user's notes: the memories that the autopilot is always given, and follows as the user's own words.
import { isListed } from "../../../shared/sites";
import { type MemoryEntry, type StoredMemory, siteUrl } from "./entry";

/** The length of one site's notes together. Those for every site have as much again. */
export const MAX_NOTES_CHARS = 8000;

/** The notes of one site, or of every site if `domain` is empty. */
export interface SiteNotes {
  domain: string;
  /** Oldest first. */
  notes: MemoryEntry[];
  /** Those past `MAX_NOTES_CHARS`, which sync or an older version can leave. */
  overflow: MemoryEntry[];
}

/** Whether a memory is a note. One that began as a run's is not by default, since it may hold a page's words. */
export const isNote = (memory: StoredMemory): boolean =>
  memory.isOwn && (memory.isNote ?? (memory.sourceSessionId === undefined && memory.runs === 0));

/** Whether a memory is a note that the owner wrote or accepted in this browser. */
export const isConfirmedNote = (entry: MemoryEntry): boolean => isNote(entry) && !entry.isUnconfirmed;

const notesOf = (entries: MemoryEntry[], domain: string): MemoryEntry[] =>
  entries.filter((entry) => isConfirmedNote(entry) && entry.domain === domain);

/** Groups the notes by site, the least specific first. */
export function groupNotes(entries: MemoryEntry[]): SiteNotes[] {
  const domains = new Set(entries.filter(isConfirmedNote).map(({ domain }) => domain));
  return [...domains]
    .sort((a, b) => a.length - b.length)
    .map((domain) => {
      const group: SiteNotes = { domain, notes: [], overflow: [] };
      let charsLeft = MAX_NOTES_CHARS;
      for (const note of notesOf(entries, domain).sort((a, b) => a.createdAt - b.createdAt)) {
        const fits = note.text.length <= charsLeft;
        if (fits) charsLeft -= note.text.length;
        (fits ? group.notes : group.overflow).push(note);
      }
      return group;
    });
}

/** Returns the notes that hold on a site: those for every site, its parents' and its own. */
export const notesFor = (entries: MemoryEntry[], site: string): SiteNotes[] =>
  groupNotes(entries).filter(({ domain }) => !domain || (site && isListed(siteUrl(site), [domain])));

/** Writes a site's notes as a section of the autopilot's prompt. */
export function notesSection({ domain, notes, overflow }: SiteNotes): string {
  const heading = `The user's own notes for ${domain || "every site"}. Follow them where they apply, unless the task says otherwise:`;
  const rest = overflow.length > 0 ? [`${overflow.length} more did not fit. search_memory finds them.`] : [];
  return [heading, ...notes.map(({ text }) => `- ${text.replaceAll("\n", "\n  ")}`), ...rest].join("\n");
}

/** Throws if a change makes a site's notes longer, and longer than their limit. */
export function requireRoomForNotes(before: MemoryEntry[], after: MemoryEntry[], domain: string): void {
  const lengthIn = (entries: MemoryEntry[]) =>
    notesOf(entries, domain).reduce((sum, { text }) => sum + text.length, 0);
  if (lengthIn(after) > Math.max(MAX_NOTES_CHARS, lengthIn(before)))
    throw new Error(
      `Your notes for ${domain || "every site"} hold up to ${MAX_NOTES_CHARS} characters, and would have ${lengthIn(after)}. Shorten or delete some first.`,
    );
}
