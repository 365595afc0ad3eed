// Starts panel.html.
import { render } from "preact";
import { Panel } from "../ui/panel/panel";

render(<Panel />, document.body);
