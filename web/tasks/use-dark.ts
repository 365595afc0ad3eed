// Tells a component whether the colour scheme is dark, for what it draws outside CSS.
import { useState } from "preact/hooks";
import { useListener } from "../ui/hooks";

export function useDark(): boolean {
  const [query] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [isDark, setIsDark] = useState(query.matches);
  useListener(query, "change", () => setIsDark(query.matches));
  return isDark;
}
