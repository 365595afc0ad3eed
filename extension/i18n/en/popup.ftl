### The popup, the side panel, the approval window and the extension's shared components.

## approve.tsx

approve-title = FSB: an agent is waiting

## panel.tsx

panel-title = FSB tasks

## agent-notice.tsx

you-paused-agents = You paused agents.
viewer-paused-agents = { $name } paused agents.
paused-agents-detail = They can read pages, and their actions wait.
agent-working-here = { $name } is working in this browser.
resume-agents = Resume agents
pause-agents = Pause agents

## copy.tsx

copied = Copied
copy-failed = Copy failed
copy = Copy
loopback-hint = Only this computer can open this address. For a phone on your network, start the server with { $command }.

## device-list.tsx

refused-unverified = Refused until you confirm its number
refused-plain = Refused: you admit only verified, encrypted devices
run-tools = Run tools
help-with-one-request = Help with one request
revoke = Revoke
revoke-name = Revoke { $name }
revoke-question = Really revoke?
in-use = In use
connected-sees-nothing = Connected, sees nothing
watching-now = Watching now
last-seen-time = Last seen { $time }
not-used-yet = Not used yet
ends-time = Ends { $time }
rename-name = Rename { $name }
paired-devices = Paired devices

## edits.tsx

list-changed-elsewhere = This list has changed elsewhere. Saving keeps that change, and adds yours.
changed-elsewhere = This was changed elsewhere to “{ $value }”. Saving replaces that.

## conflict-notice.tsx

conflicts-waiting =
    { $count ->
        [one] Sync has set aside { $count } edit that you made here.
       *[other] Sync has set aside { $count } edits that you made here.
    }
compare-and-choose = Compare and choose
held-lines-waiting =
    { $count ->
        [one] Sync asks to remove { $count } line from your privacy lists. It still applies here.
       *[other] Sync asks to remove { $count } lines from your privacy lists. They still apply here.
    }
held-notes-waiting =
    { $count ->
        [one] Sync brought { $count } instruction that the autopilot does not follow yet.
       *[other] Sync brought { $count } instructions that the autopilot does not follow yet.
    }
held-review = Review

## hub-search.tsx

search-the-hub = Search the hub
hub-search-placeholder = A domain, or words
search = Search
hub-no-match =
    { $noun ->
        [pack] No pack matches.
       *[map] No map matches.
    }
hub-results = Hub results
more = More

## navigation.tsx

open-side-panel = Open side panel

## removal-notice.tsx

removal-detail = { $title } Sync is off. This browser keeps its data and its paired devices, in a new account of its own. To go back, join with a code from the other browser.
removal-title = Another browser removed this one from your account.
dismiss = Dismiss

## rename-form.tsx

new-name-for = New name for { $name }
rename = Rename

## task-box.tsx

tasks-need-model = Tasks need a model, hosted or on this computer.
choose-one = Choose one
panel-empty = Describe a task in plain words, such as “Find the cheapest plan on this page”. It starts in the tab that you are in, and each step shows here.

## workflow-offer.tsx

workflow-offer = Add these steps to the site’s map…
workflow-name = What do these steps do on { $site }?
workflow-name-placeholder = Find an order
workflow-offer-hint = The task, the result and whatever was typed are left out. Nothing is kept or published until you have reviewed the map.
review-workflow = Review the workflow

## approval-window.tsx

approval-heading = An agent is waiting for you

## panel.tsx

overview = Overview
history = History

## pairing-card.tsx

scope-control-hint = Sees your tabs, and can click, type and navigate as you.
scope-view-hint = Sees the shared tab, and cannot touch it.
pairing = Pairing
pairing-expired-notice = The code has expired. Pair again for a new one.
pairing-scope = What the dashboard may do
pairing-resumes = Pairing also resumes sharing with every paired device.
pairing-qr = QR code that opens the dashboard and pairs it
pairing-time-left = Works once, for { $time }
pairing-instructions = Scan it, or type the code at { $link }
copy-link = Copy link

## popup.tsx

settings = Settings
sharing-stopped-badge = Stopped
suspended = Suspended
not-shared = Not shared
count-watching = { $count } watching
plain-watcher-warning = An unencrypted device is watching, so the server can read the page.
unverified-watcher-warning = A device that you have not verified is watching. Compare its number in the list below.
nobody-watching = Nobody watching
starting = Starting
key-refused = The server no longer knows this browser. Its key is kept, and its devices come back if the server is put right. Pairing now starts a new account.
account-suspended = The server’s operator has suspended this account. Its key, devices and data are kept, and work again once it is resumed.
connection-replaced = Another browser with the same device key has taken over.
share-from-this-browser = Share from this browser
control-ended = You ended remote control. Paired devices can only watch.
controlling-browser = { $controller } is controlling this browser.
allow-control-again = Allow control again
end-control = End control
server-line = Server: { $url }
watch-another-browser = Watch another browser
bundled-dashboard-hint = This page is part of the extension, and runs no code from the server. Type a code, or paste a pairing, view-only or help link. The server is { $server }. To use another, go to { $settings }.

## share-link-card.tsx

for-stock-viewer = For a stock FSB or PhantomStream viewer
for-stock-viewer-hint = Not encrypted: the server can read the page while it is watched.
stock-link-refused = It will show nothing while “Only verified, encrypted devices” is on.
for-1-hour = For 1 hour
for-1-day = For 1 day
for-7-days = For 7 days
name = Name
for-15-minutes = For 15 minutes
link-while-stopped = Sharing is stopped, so this link shows nothing until you resume.
resume-for-all-devices = Resume for all devices
link = Link
embed-code = Embed code
share-link-title = Share a view-only link
share-link-detail = Anyone who has the link can watch, with no code. It is shown only once.
link-name-placeholder = Name, such as who it is for (optional)
link-lifetime = Link lifetime
make-link = Make link

## sharing-card.tsx

sharing-stopped-title = Sharing is stopped
sharing-stopped-detail = Paired devices see nothing until you resume.
reading-tabs = Looking at your tabs…
tab-restricted-detail = Chrome keeps extensions out of it.
tab-private-title = This tab is private
tab-private-detail = Watchers see neither the page nor its address.
tab-gone-title = The locked tab is gone
tab-gone-detail = Nothing is shared until you unlock.
tab-none-title = No tab to share
tab-none-detail = Open a web page. Dashboards are never shared.
watched-by = Watched by { $names }
a-watcher-would-see = A watcher would see
unlock-tab = Unlock tab
lock-to-this-tab = Lock to this tab
never-share-this-site = Never share this site
resume-sharing = Resume sharing
stop-sharing = Stop sharing

## tab-actions.tsx

stop-recording = Stop recording
record-this-tab = Record this tab
map-this-site = Map this site

## update-notice.tsx

update-offered = The server has a newer extension: { $version }
update-instructions = This one is { $version }. { $link }, unzip it over this extension’s folder, and reload FSB at { $command }. Loaded from another folder, it would start without your data.
download-it = Download it

## verification.tsx

mark-verified = Encrypted and verified
mark-unverified = Encrypted, not verified
mark-pairing = No keys exchanged yet
mark-unknown = Revoked, or not issued by this browser, which refuses it
plain-agent = Not encrypted: a remote agent
plain-help = Not encrypted: a remote agent’s request
plain-stock = Not encrypted: a stock viewer
plain-viewer = Not encrypted: made for stock viewers, or an older device, link or program
plain-controller = Not encrypted: an older device, or a program
verify-name = Verify { $name }
compare-number = Check that the device shows the same number. “They differ” ends its access.
numbers-differ = They differ
