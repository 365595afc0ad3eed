// Reads the files in an MHTML archive, as Chrome writes one.

/** Returns a reader of each file's content, by its URL without a fragment. HTML documents are left out. */
export function parseMhtml(archive: string): Map<string, () => Blob> {
  const files = new Map<string, () => Blob>();
  const boundary = /\r\n\tboundary="([^"]+)"/.exec(archive)?.[1];
  if (!boundary) throw new Error("The archive has no MIME boundary.");
  for (const part of archive.split(`\r\n--${boundary}`).slice(1)) {
    const end = part.indexOf("\r\n\r\n");
    const headers = part.slice(0, Math.max(0, end));
    const header = (name: string) => new RegExp(`^Content-${name}: (.*)`, "m").exec(headers)?.[1] ?? "";
    const [type, [url]] = [header("Type"), header("Location").split("#")];
    if (!url || /html/.test(type)) continue;
    const isBase64 = header("Transfer-Encoding") === "base64";
    files.set(url, () => {
      const body = part.slice(end + 4);
      const binary = isBase64 ? atob(body) : decodeQuotedPrintable(body);
      const bytes = new Uint8Array(binary.length);
      for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
      return new Blob([bytes], { type });
    });
  }
  return files;
}

const decodeQuotedPrintable = (text: string): string =>
  text.replace(/=(?:\r\n|([\dA-F]{2}))/g, (_, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : "",
  );
