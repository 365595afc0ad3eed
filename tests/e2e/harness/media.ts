// Audio for tests, and a route that serves it.
import type { Site } from "./site";

const SECONDS = 60;

/** A minute of silence, as a WAV file. */
export function silence(): Buffer {
  const wav = Buffer.alloc(44 + 8000 * SECONDS, 128);
  wav.write("RIFF....WAVEfmt ");
  for (const [i, word] of [16, 0x10001, 8000, 8000, 0x80001].entries()) wav.writeUInt32LE(word, 16 + 4 * i);
  wav.write("data", 36);
  wav.writeUInt32LE(wav.length - 8, 4);
  wav.writeUInt32LE(wav.length - 44, 40);
  return wav;
}

/** Serves media with ranges, which seeking needs. A request without `cookie` is refused. */
export function serveMedia(site: Site, path: string, bytes: Buffer, cookie = ""): void {
  site.route(path, (request, response) => {
    if (!(request.headers.cookie ?? "").includes(cookie)) return void response.writeHead(403).end();
    const from = Number(/\d+/.exec(request.headers.range ?? "")?.[0] ?? 0);
    const headers = {
      "Content-Range": `bytes ${from}-${bytes.length - 1}/${bytes.length}`,
      "Accept-Ranges": "bytes",
    };
    response.writeHead(206, { ...headers, "Content-Length": bytes.length - from }).end(bytes.subarray(from));
  });
}
