// The JSON messages around the DOM stream: the relay's notices, the source's state, and viewers' requests.
import * as z from "zod/mini";
import { HASH_LENGTH } from "../../mirror/protocol/assets";
import { NodeRef } from "../../mirror/protocol/node-ref";
import { PictureRequest } from "./picture";

/** The schema of a message with this `type` and these fields. */
export const message = <Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** What a grant allows: watching, controlling too, calling tools as an agent, or helping with one request. */
export const Scope = z.enum(["view", "control", "agent", "help"]);
export type Scope = z.infer<typeof Scope>;

/** The protocol that a peer speaks: our binary frames, or the JSON of stock FSB and PhantomStream. */
export const Dialect = z.enum(["native", "stock"]);
export type Dialect = z.infer<typeof Dialect>;

/** The WebSocket close codes after which a client must not reconnect. */
export const CloseCode = { Revoked: 4001, Expired: 4002, Replaced: 4004 } as const;

/** Any text frame, once out of its envelope. */
export const Message = z.object({ type: z.string(), payload: z.optional(z.unknown()) });
export type Message = z.infer<typeof Message>;

/** A connected viewer or remote agent, as the relay lists it to the source. */
export const Watcher = z.object({
  /** The connection's number in its room. */
  peer: z.number(),
  grantId: z.nullable(z.string()),
  name: z.string(),
  scope: Scope,
  dialect: Dialect,
  /** Set if it offers to exchange keys. */
  encrypts: z.optional(z.boolean()),
});
export type Watcher = z.infer<typeof Watcher>;

/** The relay's first notice, which tells a client who it is and which browser it has joined. */
export const Welcome = z.object({
  peer: z.number(),
  scope: Scope,
  browser: z.object({ id: z.string(), name: z.string() }),
  mediaOrigins: z.array(z.string()),
});
export type Welcome = z.infer<typeof Welcome>;

const notice = <T extends string, P extends z.ZodMiniType>(type: T, payload: P) => message(type, { payload });

/** A message from the relay itself, in a text frame. */
export const Notice = z.discriminatedUnion("type", [
  notice("relay:welcome", Welcome),
  notice("ext:status", z.object({ online: z.boolean(), dialect: z.optional(Dialect) })),
  notice("relay:watchers", z.object({ watchers: z.array(Watcher), agents: z.optional(z.array(Watcher)) })),
  notice("relay:keyframe", z.object({ dialect: Dialect })),
  notice("relay:command", z.object({ peer: z.number(), message: Message })),
  notice("relay:error", z.object({ code: z.string(), message: z.string() })),
]);
export type Notice = z.infer<typeof Notice>;

/** The body of a State frame: what the source is showing, or why it shows nothing. */
export const SourceState = z.object({
  status: z.enum([
    "live",
    /** Between two documents, so the mirror is out of date. */
    "loading",
    /** A page that Chrome keeps from extensions. */
    "restricted",
    /** A site on the owner's never-share list. */
    "private",
    /** The owner stopped sharing. */
    "paused",
    /** No open tab can be shared. */
    "no-tab",
  ]),
  url: z.string(),
  title: z.string(),
  /** Which viewer is in control, if any. Absent if the source cannot be controlled. */
  control: z.optional(z.object({ holder: z.nullable(z.object({ peer: z.number(), name: z.string() })) })),
  /** Which of the optional commands the source takes. */
  commands: z.optional(z.array(z.string())),
  /** With `restricted`: the tab shows Chrome's error page. It is a code such as `ERR_TIMED_OUT`, or "" if unknown. */
  loadError: z.optional(z.string()),
  /** Whether the tab is laid out at its controller's size. Absent if the source cannot do that. */
  phoneLayout: z.optional(z.boolean()),
  /** Whether the source answers requests for pictures of the tab. */
  pictures: z.optional(z.boolean()),
});
export type SourceState = z.infer<typeof SourceState>;

/** A viewer shows this much of a title, URL or controller name. */
export const MAX_LABEL_CHARS = 2048;

/** Whether the source shows a page or is about to. Otherwise its mirror is blank. */
export const hasPage = ({ status }: SourceState): boolean => status === "live" || status === "loading";

const MAX_HASHES_PER_REQUEST = 256;

/** The body of a Request frame, which any viewer may send. */
export const Request = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("assets"),
    hashes: z.array(z.string().check(z.length(HASH_LENGTH))).check(z.maxLength(MAX_HASHES_PER_REQUEST)),
    /** The `DrawnSize` of each. Without them, the originals are sent. */
    sizes: z.optional(z.array(z.readonly(z.tuple([z.number(), z.number(), z.number()])))),
  }),
  /** A probe, whose answer tells the mirror's age and the source's clock. `acks` asks for marks. */
  z.object({ type: z.literal("clock"), sent: z.number(), acks: z.optional(z.boolean()) }),
  /** Says that a mark, and so all before it, has arrived. */
  z.object({ type: z.literal("ack"), position: z.number() }),
  /** Asks for still images of a media element whose URL the viewer cannot load. */
  z.object({ type: z.literal("stills"), node: NodeRef }),
  PictureRequest,
]);
export type Request = z.infer<typeof Request>;
