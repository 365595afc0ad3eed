// Starts /dashboard.
import { Api } from "../api/client";
import { Dashboard } from "../dashboard/dashboard";
import { HelpLinkOr } from "../dashboard/help-screen";
import { BrowserStore } from "../dashboard/paired-browsers";
import { followNotificationTaps } from "../dashboard/push/subscriptions";
import { mount } from "../ui/mount";

followNotificationTaps();
mount(
  <HelpLinkOr server={location.origin}>
    <Dashboard api={new Api(location.origin)} store={new BrowserStore()} />
  </HelpLinkOr>,
);
