// Starts /dashboard.
import { Api } from "../api/client";
import { BrowserStore } from "../dashboard/browsers";
import { Dashboard } from "../dashboard/dashboard";
import { mount } from "../ui/mount";

mount(<Dashboard api={new Api(location.origin)} store={new BrowserStore()} />);
