// Draws text as a QR code.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { encode } from "uqr";

/** The blank margin, in modules, that scanners need. */
const QUIET_ZONE = 4;

/** A QR code, dark on white in either theme, since some cameras cannot read an inverted one. */
export function Qr({ text, label }: { text: string; label: string }): JSX.Element {
  const { size, path } = useMemo(() => {
    // A screen does not get damaged, so larger modules help a camera more than error correction does.
    const { size, data } = encode(text, { ecc: "L", border: QUIET_ZONE });
    const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
    return { size, path: squares.join("") };
  }, [text]);
  return (
    <svg
      class="qr"
      viewBox={`0 0 ${size} ${size}`}
      role="img"
      aria-label={label}
      shape-rendering="crispEdges"
    >
      <rect width={size} height={size} fill="#fff" />
      <path d={path} fill="#000" />
    </svg>
  );
}
