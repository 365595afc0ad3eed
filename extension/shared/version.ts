// Compares versions of the extension.

/** Whether `version` is above `other`. Each has up to four numbers with dots between, as in a manifest. */
export function isNewerVersion(version: string, other: string): boolean {
  const part = (text: string, index: number) => Number(text.split(".")[index] ?? 0);
  return ([0, 1, 2, 3].map((index) => part(version, index) - part(other, index)).find(Boolean) ?? 0) > 0;
}
