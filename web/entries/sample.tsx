// Starts /try/sample.
import { Sample } from "../site/sample";
import { mount } from "../ui/mount";

mount(<Sample />);
