// Starts popup.html.
import { render } from "preact";
import { Popup } from "../ui/popup/popup";

render(<Popup />, document.body);
