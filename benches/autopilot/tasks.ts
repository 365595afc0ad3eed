// The tasks of `benches/tasks` as a user would word them, with the same checks.
import { CSV, PYTHON, SCRIPT, TASKS, type Task, YAML } from "../tasks/tasks";

const FILE = `a file named visits.csv with exactly this content, which ends with a line break:\n${CSV}`;

const WORDS = {
  "Add a user, and make them staff in a group":
    "Add a user named river with the password plum-kettle-42. Make them staff, and put them in the group Team 7.",
  "Find a user, and change their email address": "Change the email address of user142 to moved@example.com.",
  "Delete two users with a bulk action": "Delete the users user131 and user137.",
  "Create a private repository with a README": "Create a private repository named tools, with a README.",
  "Commit an indented YAML file in Monaco": `In my repository tools, commit a file ci.yml with exactly this content, which ends with a line break:\n${YAML}`,
  "Open an issue with an assignee and an attachment": `In my repository tools, open an issue titled "Count the visits" and assign it to me, mapper. Attach ${FILE}`,
  "Write, run and save an indented function": `In multiples.ipynb, replace the cell that starts with "values = [1 * i" with exactly this code, run it, and save the notebook:\n${PYTHON}`,
  "Upload a file, and rename it from its menu": `Upload ${FILE}Then rename it to cities.csv.`,
  "Rewrite a function node, and deploy": `Replace the code of the node "Sensors function 2" with exactly this, and deploy:\n${SCRIPT}`,
  "Drag in a node, wire it, and deploy":
    'Add a "link out" node to the Sensors flow, wire the output of "Sensors inject 3" to it as well, and deploy.',
  "Filter to an order, and edit its quantity": "Set the quantity of order A-2702 to 40.",
  "Sort by credit, and delete the largest": "Delete the order with the largest credit.",
  "Export the filtered rows, and read the file":
    "Export the orders whose number contains A-250. How many orders does the file hold? Answer with the number alone.",
};

export interface WordedTask extends Pick<Task, "name" | "check"> {
  app: string;
  text: string;
}

/** An app's later tasks may need its earlier ones to have been done. */
export const WORDED_TASKS: WordedTask[] = Object.entries(TASKS).flatMap(([app, tasks]) =>
  tasks
    .filter(({ name }) => name in WORDS)
    .map(({ name, check }) => ({ app, name, check, text: WORDS[name] })),
);
