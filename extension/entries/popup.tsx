// Starts popup.html.
import { startPage } from "../ui/components/start-page";
import { Popup } from "../ui/popup/popup";

startPage(<Popup />);
