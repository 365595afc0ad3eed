// Starts /embed.

import { Embed } from "../dashboard/embed";
import { BrowserStore } from "../dashboard/paired-browsers";
import { mount } from "../ui/mount";

mount(<Embed server={location.origin} store={new BrowserStore()} />);
