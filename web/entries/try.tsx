// Starts /try.
import { Api } from "../api/client";
import { Try } from "../site/try";
import { mount } from "../ui/mount";

mount(<Try api={new Api(location.origin)} />);
