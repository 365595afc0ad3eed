// Pictures of the tab, which a viewer asks for one at a time and gets as files.
import * as z from "zod/mini";
import { HASH_LENGTH } from "../../mirror/protocol/assets";
import { type Bytes, parseJson } from "./frame";

/** The name of the file that answers a request. It stands where an asset's hash would. */
export const PICTURE_FILE = "picture".padEnd(HASH_LENGTH, "-");
export const MAX_PICTURE_SIDE_PX = 4096;

const side = z.int().check(z.gte(1), z.lte(MAX_PICTURE_SIDE_PX));
const offset = z.int().check(z.gte(0), z.lte(MAX_PICTURE_SIDE_PX));

export const PictureRequest = z.object({
  type: z.literal("picture"),
  /** The viewer's clock. It also names the picture that answers. */
  sent: z.number(),
  /** The width at which the viewer draws, in device pixels. */
  width: side,
  /** The picture that the viewer holds, or 0. */
  base: z.number(),
});
export type PictureRequest = z.infer<typeof PictureRequest>;

/** Why there is no picture: the tab is not on screen, something private is moving, or anything else. */
export const PictureFailure = z.enum(["hidden", "moving", "failed"]);
export type PictureFailure = z.infer<typeof PictureFailure>;

export const PictureHeader = z.union([
  z.object({ sent: z.number(), failure: PictureFailure }),
  z.object({
    sent: z.number(),
    /** How long after the request's arrival the picture was taken. */
    heldMs: z.number(),
    /** The keyframe of the capture that it belongs to. */
    keyframe: z.number(),
    /** The picture that the image is drawn on, or 0 for a new one. With no image, that one is unchanged. */
    base: z.number(),
    width: side,
    height: side,
    /** Where the image goes. */
    x: offset,
    y: offset,
  }),
]);
export type PictureHeader = z.infer<typeof PictureHeader>;

const NEWLINE = 10;

/** Makes a picture file's content: a line of JSON, and then the WebP or PNG image if there is one. */
export async function encodePicture(header: PictureHeader, image?: Blob): Promise<Bytes> {
  return new Uint8Array(await new Blob([JSON.stringify(header), "\n", image ?? ""]).arrayBuffer());
}

export const isPictureFile = (body: Uint8Array): boolean =>
  new TextDecoder().decode(body.subarray(0, HASH_LENGTH)) === PICTURE_FILE;

/** Reads a picture file, which starts with its name. Throws if it is malformed. */
export function decodePicture(body: Uint8Array): { header: PictureHeader; image: Uint8Array } {
  const content = body.subarray(HASH_LENGTH);
  const end = content.indexOf(NEWLINE);
  const header = PictureHeader.parse(parseJson(content.subarray(0, Math.max(0, end))));
  return { header, image: content.subarray(end + 1) };
}
