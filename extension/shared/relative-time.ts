// Recognises times such as "2 minutes ago", which change by themselves.

const RELATIVE_TIME = /\b(just now|(\d+|an?) ?[a-z]+\.? ago)\b/gi;

export const withoutRelativeTimes = (text: string): string => text.replace(RELATIVE_TIME, "");

export const isRelativeTime = (text: string): boolean => text.match(RELATIVE_TIME)?.[0] === text;
