// Starts /dashboard.
import { Api } from "../api/client";
import { Dashboard } from "../dashboard/dashboard";
import { HelpLinkOr } from "../dashboard/help-screen";
import { BrowserStore } from "../dashboard/paired-browsers";
import { mount } from "../ui/mount";

mount(
  <HelpLinkOr>
    <Dashboard api={new Api(location.origin)} store={new BrowserStore()} />
  </HelpLinkOr>,
);
