// Shows the six digits that a device and the browser that it paired with must both have.
import type { JSX } from "preact";

export function VerificationNumber({ number }: { number: string }): JSX.Element {
  return (
    <b class="verification-number" data-testid="verification-number">
      {`${number.slice(0, 3)} ${number.slice(3)}`}
    </b>
  );
}
