// What the users of an asset need of it.
import type { DrawnSize } from "../protocol/assets";

/** How urgently and how large an asset is needed. */
export interface Demand {
  isVisible: boolean;
  size: DrawnSize;
}

/** Joins the demands of an asset's users. */
export const greatestDemand = (demands: Demand[]): Demand => ({
  isVisible: demands.some(({ isVisible }) => isVisible),
  size: demands.reduce<DrawnSize>(
    (most, { size }) => [Math.max(most[0], size[0]), Math.max(most[1], size[1]), Math.max(most[2], size[2])],
    [0, 0, 0],
  ),
});
