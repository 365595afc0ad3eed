// What the worker can ask of a document. Arguments and answers are JSON.
import { countMatches, survey } from "./survey";

export const METHODS = { survey, countMatches };
export type Methods = typeof METHODS;
