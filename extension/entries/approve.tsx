// Starts approve.html.
import { render } from "preact";
import { ApprovalWindow } from "../ui/components/approvals";

render(<ApprovalWindow />, document.body);
