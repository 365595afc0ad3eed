// Starts /dashboard.
import { Api } from "../api/client";
import { Dashboard } from "../dashboard/dashboard";
import { BrowserStore } from "../dashboard/paired-browsers";
import { mount } from "../ui/mount";

mount(<Dashboard api={new Api(location.origin)} store={new BrowserStore()} />);
