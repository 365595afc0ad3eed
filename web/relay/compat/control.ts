// Translates remote-control commands between ours and the two stock families, FSB's and PhantomStream's.
import { splitText } from "../../util/text";
import { Control, Modifier } from "../protocol/control";
import type { Message } from "../protocol/messages";

/** Which set of message names a stock source uses: FSB's, or PhantomStream's. */
export type Family = "fsb" | "ps";
type StockCommand = [type: string, payload: object];

const MAX_STOCK_TEXT_CHARS = 4096;

/** Translates one of our commands. A hover, drag, composition or dialog answer has no stock form. */
export function toStockCommands(command: Control, family: Family): StockCommand[] {
  const isFsb = family === "fsb";
  switch (command.type) {
    case "take":
      return [[isFsb ? "dash:remote-control-start" : "dash:ps-control-request", {}]];
    case "release":
      return [[isFsb ? "dash:remote-control-stop" : "dash:ps-control-stop", {}]];
    case "navigate":
      return [["dash:navigate", { url: command.url }]];
    case "history":
      return [["dash:navigate-history", { direction: command.direction }]];
    case "start-task":
      return [["dash:task-submit", { task: command.task }]];
    case "stop-task":
      return [["dash:stop-task", {}]];
    case "pointer": {
      const { action, button, clicks: clickCount, modifiers, deltaX, deltaY } = command;
      const position = { x: Math.max(0, command.x), y: Math.max(0, command.y) };
      const prefix = isFsb ? "dash:remote-" : "dash:ps-control-";
      if (action === "wheel") return [[`${prefix}scroll`, { ...position, deltaX, deltaY }]];
      // Stock has only clicks. A release without a spot ends a drag, so it is not one.
      return action === "up" && command.spot
        ? [[`${prefix}click`, { ...position, button, clickCount, modifiers }]]
        : [];
    }
    case "key": {
      const { action, key, code, modifiers } = command;
      const isCharacter = [...key].length === 1 && !(modifiers & (Modifier.Ctrl | Modifier.Meta));
      if (isCharacter) return action === "down" ? toStockCommands({ type: "text", text: key }, family) : [];
      if (!isFsb) return [["dash:ps-control-key", { event: action, key }]];
      const text = key === "Enter" ? "\r" : "";
      return [
        ["dash:remote-key", { type: action === "down" ? "keyDown" : "keyUp", key, code, text, modifiers }],
      ];
    }
    case "text":
      return splitText(command.text, MAX_STOCK_TEXT_CHARS).map((text) =>
        isFsb
          ? ["dash:remote-key", { type: "insertText", text, modifiers: 0 }]
          : ["dash:ps-control-text", { text }],
      );
    default:
      return [];
  }
}

/** Translates a stock command, or names PhantomStream's error for it. Other messages give undefined. */
export function fromStockCommand({ type, payload }: Message): Control[] | string | undefined {
  const fields: Record<string, unknown> = { ...(payload as object) };
  const { x, y, button, clickCount: clicks, deltaX, deltaY, modifiers, key, code, text } = fields;
  const parse = (error: string, ...drafts: object[]) => {
    const commands = drafts.flatMap((draft) => Control.safeParse(draft).data ?? []);
    return commands.length === drafts.length ? commands : error;
  };
  const pointer = { type: "pointer", x, y, modifiers } as const;
  const hasPosition = [x, y].every((one) => typeof one === "number" && one >= 0);
  const parseText = () =>
    String(text).length > MAX_STOCK_TEXT_CHARS
      ? "remote-text-too-long"
      : parse("remote-text-invalid", { type: "text", text });

  switch (type) {
    case "dash:remote-control-start":
    case "dash:ps-control-request":
      return [{ type: "take" }];
    case "dash:remote-control-stop":
    case "dash:ps-control-stop":
      return [{ type: "release" }];
    case "dash:navigate":
      return parse("invalid-url", { type: "navigate", url: fields.url });
    case "dash:navigate-history":
      return parse("invalid-direction", { type: "history", direction: fields.direction });
    case "dash:task-submit":
      return parse("invalid-task", { type: "start-task", task: fields.task });
    case "dash:stop-task":
      return [{ type: "stop-task" }];
    case "dash:remote-click":
    case "dash:ps-control-click":
      if (!hasPosition) return "remote-coordinate-invalid";
      return parse(
        "remote-button-invalid",
        { ...pointer, action: "down", button, clicks },
        { ...pointer, action: "up", button, clicks },
      );
    case "dash:remote-scroll":
    case "dash:ps-control-scroll":
      if (!hasPosition) return "remote-coordinate-invalid";
      return parse("remote-coordinate-invalid", { ...pointer, action: "wheel", deltaX, deltaY });
    case "dash:ps-control-text":
      return parseText();
    case "dash:remote-key":
    case "dash:ps-control-key": {
      const event = String(fields.type ?? fields.event);
      if (event === "insertText") return parseText();
      const action = event.replace("key", "").toLowerCase();
      return parse("remote-key-event-invalid", { type: "key", action, key, code, modifiers });
    }
    default:
      return type.startsWith("dash:ps-control-") ? "remote-type-unsupported" : undefined;
  }
}
