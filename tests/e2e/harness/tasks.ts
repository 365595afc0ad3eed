// Typing a task on any of our screens, and scripts for the model that runs it.
import { expect } from "@playwright/test";
import { call, done, refIn } from "./model";

/** A model's answer that never comes. */
export const never = () => new Promise(() => {});
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const taskBox = (page) => page.getByRole("textbox", { name: "Task", exact: true });
export const latestTask = (page) => page.getByRole("article", { name: "Latest task" });

/** Types a task and starts it. */
export async function runTask(page, task) {
  await taskBox(page).fill(task);
  await expect(button(page, "Run task")).toBeEnabled();
  await taskBox(page).press("Enter");
}

/** Looks someone up in the admin app. `between` comes before the search, and may answer with the name. */
export const findSalary = (name, ...between) => [
  (request) => call("click", { selector: refIn(request, 'link "Tables"'), visual_reason: "Open the table" }),
  ...between,
  (request) =>
    call("type_text", {
      selector: refIn(request, 'searchbox "Search:"'),
      text: name ?? request.text.match(/"answer":"(\w+)"/)[1],
      visual_reason: "Search by name",
    }),
  ({ text }) => done(`The salary is **${text.match(/.*cell "(\$[\d,]+)"/s)[1]}**.`),
];

/** How many pixels have the first series' colour. */
export const barPixels = (canvas) =>
  canvas.evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff2c62e8).length;
  });
