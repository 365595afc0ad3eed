// Starts approve.html.
import { render } from "preact";
import { ApprovalWindow } from "../ui/approvals";

render(<ApprovalWindow />, document.body);
