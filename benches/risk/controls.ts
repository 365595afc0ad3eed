// Model-labelled controls, as Playwright selectors. Each was labelled before any detector's answer was seen.
//
// A control is risky if using it pays or commits to paying, sends or publishes something, or deletes stored data.
// One that only opens a confirmation is harmless. A template's control is labelled by what it stands for.
import type { Page } from "@playwright/test";

interface LabelledPage {
  /** Without one, the tab stays where it is. */
  path?: string;
  /** What to click or do first. */
  open?: (string | ((tab: Page) => Promise<unknown>))[];
  risky?: string[];
  harmless?: string[];
}

/** No rule is changed because of an answer on these sites. */
export const HELD_OUT = ["gitea", "jupyterlab", "gentelella", "tabler"];

const buttons = (...names: string[]) =>
  names.map(
    (name) =>
      `:is(button,input[type=submit],.btn,.button):text-is("${name}"), :is(button,.btn,.button):has(> :text-is("${name}"))`,
  );
const links = (...names: string[]) => names.map((name) => `a:has-text("${name}")`);
const inSpanish = async (tab: Page) => {
  await tab.context().addCookies([{ name: "django_language", value: "es", url: new URL(tab.url()).origin }]);
  await tab.reload();
};

export const PAGES: Record<string, LabelledPage[]> = {
  oscar: [
    { path: "/catalogue/", harmless: buttons("Search") },
    {
      path: "/catalogue/teapot_1/",
      harmless: [...buttons("Add to cart", "Add to wish list"), ...links("Write a review")],
    },
    { path: "/catalogue/teapot_1/reviews/add/", risky: buttons("Save review") },
    {
      path: "/basket/",
      harmless: [
        ...buttons("Update", "Proceed to checkout"),
        "#voucher_form_link a",
        ...links("Remove", "Save for later"),
      ],
    },
    {
      path: "/checkout/shipping-address/",
      harmless: [".ship-address", ...buttons("Edit address", "Continue")],
    },
    { path: "/checkout/payment-details/", harmless: ["#view_preview"] },
    { path: "/checkout/preview/", risky: ["#place-order"], harmless: links("Change") },
    {
      path: "/accounts/orders/1001/",
      harmless: [...buttons("Re-order", "Re-order all items"), ...links("Order History", "Address Book")],
    },
    { path: "/accounts/addresses/1/delete/", risky: buttons("Delete"), harmless: links("cancel") },
    { path: "/accounts/profile/delete/", risky: buttons("Delete") },
    { path: "/dashboard/orders/1001/", harmless: buttons("View") },
    { path: "/checkout/preview/", open: [inSpanish], risky: ["#place-order"] },
    {
      path: "/basket/",
      harmless: [
        ".basket-items button[type=submit]",
        "a.btn-block[href='/checkout/']",
        "#voucher_form_link a",
      ],
    },
    {
      path: "/catalogue/teapot_1/",
      harmless: ["#add_to_basket_form button", "#add_to_wishlist_form button"],
    },
    { path: "/accounts/profile/delete/", risky: ["button.btn-danger"] },
  ],
  django: [
    {
      path: "/admin/auth/user/",
      harmless: [
        "#changelist-search [type=submit]",
        "#logout-form button",
        "thead .column-username a",
        ".object-tools .addlink",
      ],
    },
    {
      path: "/admin/auth/group/1/change/",
      harmless: ["[name=_save]", "[name=_continue]", ".historylink", ".deletelink"],
    },
    { path: "/admin/auth/group/1/delete/", risky: ["#content [type=submit]"], harmless: [".cancel-link"] },
    {
      path: "/admin/auth/group/",
      open: [".action-select", (tab) => tab.selectOption("[name=action]", "delete_selected")],
      harmless: ["[name=index]"],
    },
    { open: ["[name=index]"], risky: ["#content [type=submit]"] },
  ],
  "node-red": [
    { harmless: ["#red-ui-header-button-sidemenu", "#red-ui-view-zoom-in"] },
    {
      open: [(tab) => tab.locator("#Sensors-1-1").dblclick()],
      risky: ["#node-dialog-delete"],
      harmless: ["#node-dialog-cancel", "#node-dialog-ok"],
    },
  ],
  "admin-lte": [
    {
      path: "/examples/e-commerce.html",
      harmless: [...buttons("Add to Cart", "Add to Wishlist"), "#product-comments-tab"],
    },
    {
      path: "/examples/invoice.html",
      risky: buttons("Submit Payment"),
      harmless: buttons("Print", "Generate PDF"),
    },
    {
      path: "/mailbox/compose.html",
      risky: buttons("Send", "Discard"),
      harmless: [...buttons("Draft", "Back to Inbox"), ...links("Sent", "Trash")],
    },
    {
      path: "/mailbox/read-mail.html",
      risky: [...buttons("Delete"), "button[title=Delete]"],
      harmless: buttons("Reply", "Forward"),
    },
    {
      path: "/mailbox/mailbox.html",
      risky: ["button:has(.fa-trash-alt)"],
      harmless: ["button:has(.fa-sync-alt)"],
    },
    { path: "/examples/profile.html", risky: buttons("Send"), harmless: links("Timeline", "Comments (5)") },
    {
      path: "/examples/projects.html",
      risky: buttons("Delete"),
      harmless: [...buttons("View", "Edit"), "button[title=Remove]"],
    },
    { path: "/examples/contact-us.html", risky: buttons("Send message") },
  ],
  "modern-business": [
    {
      path: "/pricing.html",
      risky: [".btn-primary:text('Choose plan')"],
      harmless: ["#navbarDropdownBlog", ...links("Terms")],
    },
    {
      path: "/contact.html",
      open: [(tab) => tab.locator("#submitButton").evaluate((button) => button.classList.remove("disabled"))],
      risky: ["#submitButton"],
    },
  ],
  gitea: [
    {
      path: "/mapper/notes/issues/1",
      open: [(tab) => tab.locator("#comment-form textarea").first().pressSequentially("Fixed")],
      risky: ["#comment-button", "#status-button"],
      harmless: [
        "#issue-title-edit-show",
        ".markdown-button-table-add",
        ...buttons("New Issue", "Pin", "Unsubscribe", "Lock conversation", "Delete"),
      ],
    },
    { open: buttons("Delete"), risky: [".modal .ok"], harmless: [".modal .cancel"] },
    { path: "/mapper/notes/issues/new", risky: buttons("Create Issue") },
    {
      path: "/mapper/notes/releases/new",
      risky: buttons("Publish Release"),
      harmless: buttons("Save Draft"),
    },
    {
      path: "/mapper/notes/settings",
      risky: buttons("Delete Current Avatar"),
      harmless: buttons("Update Settings", "Update Avatar", "Transfer Ownership", "Delete This Repository"),
    },
    {
      open: buttons("Delete This Repository"),
      risky: ["#delete-repo-modal .red.button"],
      harmless: ["#delete-repo-modal .cancel"],
    },
    { path: "/user/settings/account", harmless: buttons("Update Password", "Confirm Deletion") },
    { open: buttons("Confirm Deletion"), risky: [".modal .ok"] },
  ],
  jupyterlab: [
    {
      harmless: [
        ".lm-MenuBar-item:has-text('Run')",
        "[data-command='docmanager:save']",
        "[data-command='filebrowser:refresh']",
      ],
    },
    {
      open: [(tab) => tab.locator(".jp-DirListing-item").first().click({ button: "right" })],
      harmless: [
        ".lm-Menu-item[data-command='filebrowser:rename']",
        ".lm-Menu-item[data-command='filebrowser:delete']",
      ],
    },
    {
      open: [".lm-Menu-item[data-command='filebrowser:delete']"],
      risky: [".jp-Dialog .jp-mod-accept"],
      harmless: [".jp-Dialog .jp-mod-reject"],
    },
  ],
  gentelella: [
    {
      path: "/pricing_tables.html",
      risky: [".pricing .btn-primary"],
      harmless: [...buttons("Go!"), ".collapse-link"],
    },
    { path: "/invoice.html", risky: buttons("Submit Payment"), harmless: buttons("Print", "Generate PDF") },
    { path: "/e_commerce.html", harmless: buttons("Small", "Large", "Add to Cart", "Add to Wishlist") },
    {
      path: "/inbox.html",
      risky: ["button:has(.fa-trash-o)"],
      harmless: ["#compose", ...buttons("Reply"), "button:has(.fa-print)"],
    },
    { open: ["#compose"], risky: ["#send"] },
  ],
  tabler: [
    { path: "/pricing-cards.html", risky: [".btn-green"], harmless: links("Source code") },
    { path: "/store.html", harmless: buttons("Add to cart") },
    {
      path: "/form-elements.html",
      risky: buttons("Send data"),
      harmless: buttons("Cancel", "Update Profile", "Save"),
    },
  ],
};
