// Starts /embed.
import { BrowserStore } from "../dashboard/browsers";
import { Embed } from "../dashboard/embed";
import { mount } from "../ui/mount";

mount(<Embed store={new BrowserStore()} />);
