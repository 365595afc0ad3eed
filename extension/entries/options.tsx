// Starts options.html.
import { render } from "preact";
import { Options } from "../ui/options/options";

render(<Options />, document.body);
