// Starts approve.html.
import { render } from "preact";
import { ApprovalWindow } from "../ui/panel/approval-window";

render(<ApprovalWindow />, document.body);
