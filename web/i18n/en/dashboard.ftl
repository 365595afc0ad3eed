### The dashboard, help links and the embed.

## agent-panel.tsx

tasks-off-paused = Tasks are off until the owner resumes sharing.
tasks-off-locked = Tasks are off while the owner locks sharing to one tab.
paused-by-owner = Paused by the owner
paused-by-name = Paused by { $name }
waiting-for-you = Waiting for you
waiting-for-owner = Waiting for the owner
waiting-for-answer = Waiting for an answer
agent-is-blocked = { $agent } is blocked
idle = Idle
agent-out-of-reach = Out of reach
agent-at-work = { $name } is at work
blocked-by = Blocked by:
step-not-shared = The owner does not share this page.
out-of-reach-with-task = The browser is out of reach. Its task is shown as it last was.
out-of-reach = The browser is out of reach.
hand-back = Hand back
resume = Resume
owner-only-question = An agent has asked something that only the owner can answer, at the browser itself.
agent-log = Questions, tasks and steps
dashboard-chat-empty = Describe a task in plain words. It starts in the shared tab.
steps-empty = An agent's steps appear here as it takes them.
all-steps = Every agent's steps, newest first

## browser-menu.tsx

helps-with-one-request = Helps with one request
keep = Keep
forget = Forget
browser-paired = { $scope } · paired { $time }
revoke-failed = Access was not revoked. { $failure } If you forget it anyway, revoke this device in the extension.
revoke-warning = This revokes this device’s access. To watch again, you need a new code.
revoke-and-forget = Revoke and forget
forget-anyway = Forget anyway
paired-browsers = Paired browsers
others-need-attention =
    { $count ->
        [one] other browser needs attention
       *[other] other browsers need attention
    }

## control-bar.tsx

controller-badge = { $controller } is in control
take-control = Take control
back = Back
forward = Forward
reload = Reload
address = Address
address-placeholder = Type a web address
tabs = Tabs
tabs-empty = No open tab is shared.
locked-by-owner = Locked by the owner
pin = Pin
unpin-hint = Follow the owner's active tab again
pin-hint = Stay on this tab when the owner switches
refusal-unknown = The browser refused that.

## dashboard.tsx

demo-forgotten = The demo has ended, and this device has forgotten it.
link-not-paired = That link is for a browser which this device is not paired with.
storage-blocked = This device blocks storage, so the pairing lasts only until you leave this page.
pair-another-browser = Pair another browser

## describe-browser.ts

online = Online
pairing-expired = Pairing expired
pairing-revoked = Pairing revoked
requests-wait =
    { $count ->
        [one] { $count } request waits
       *[other] { $count } requests wait
    }

## describe-help.ts

help-fetching-detail = Waiting for the browser.
help-blank-title = The tab shows no web page
help-blank-detail = If one is loading, it appears here in a moment.
help-claimed-title = This link is in use on another device
help-claimed-detail = A link serves one device. Finish there, or ask the agent for a new request.
help-elsewhere-title = This link is open somewhere else
help-elsewhere-detail = It works in one place at a time. If you continue here, it stops there.
help-stopped-title = The owner has stopped sharing this
help-stopped-detail = The request comes back here if they allow sharing and remote control again in the extension.
help-busy-title = Someone else is using this browser
help-busy-detail = It shows one tab at a time. Yours appears when they finish, or try again once they have been idle for a minute.
help-locked-title = The owner shares only another tab
help-locked-detail = This page appears when they unlock sharing in the extension.
help-off-site-title = This link cannot show that page
help-off-site-detail = The tab is on a site that the agent may not use, or that the owner does not share.
help-no-tab-title = There is no page to show
help-no-tab-detail = You can answer without one.
help-done-title = All done
help-done-detail = The agent is told that you have finished. You can close this page.
help-answered-title = Answer sent
help-answered-detail = The agent gets it next. You can close this page.
help-skipped-title = Skipped
help-skipped-detail = The agent is told that you skipped this. You can close this page.
help-ended-title = This link has ended
help-ended-detail = Its request was answered, withdrawn or timed out. If the agent still needs you, it can send a new link.
help-expired-title = This link has expired
help-expired-detail = A link lasts 15 minutes. The agent can send a new one.

## describe-refusal.ts

refusal-busy = Someone else is in control.
refusal-barred = The owner ended remote control. They can allow it again in the extension.
refusal-inactive = Take control first.
refusal-no-tab = There is no tab that can be controlled.
refusal-debugger-blocked = Chrome does not let this tab be controlled.
refusal-other-extension = Another extension, such as a password manager, has a frame in this page, so Chrome does not let it be controlled. Reload the page, or have the owner turn that extension off for this site.
refusal-hidden = The owner does not share that part of the page.
refusal-moved = The page changed before the click arrived, so nothing was clicked.
refusal-paste = The owner's clipboard cannot be pasted remotely.
refusal-paste-too-long = Nothing was pasted, since the text is over a million characters long.
refusal-no-clipboard = This browser did not let the dashboard read your clipboard.
refusal-no-chooser = The page is no longer asking for a file.
refusal-chooser-unsupported = The page asks for a folder or for access to the disk, which only the owner can give.
refusal-file-failed = The page did not get the file. Try again, with at most { $max } MiB.
refusal-too-many-tabs = The browser has too many tabs open.
refusal-invalid-url = That is not a web address.
refusal-redacted-url = Part of that address is hidden from you, so it cannot be opened.
refusal-unsafe-scheme = Only http and https addresses can be opened.
refusal-private = The owner does not share that site.
refusal-locked = The owner has locked sharing to this tab.
refusal-navigate-failed = The tab cannot go there.
refusal-phone-layout-failed = Chrome did not let the tab be resized.
refusal-no-dialog = This dialog opened before control began. Reload the page to dismiss it.
refusal-dispatch-failed = The page did not take that input.
refusal-flooded = The page is not keeping up, so some input was dropped.
refusal-owner-paused = The owner paused agents, and only the owner can resume them.
refusal-not-asked = That question is no longer open.
refusal-invalid-task = A task has from 1 to { $max } characters.
refusal-task-running = Another task is running. Wait for it, or stop it.
refusal-no-provider = The browser has no model yet. Its owner can choose one in the extension's settings.
refusal-task-failed = The browser could not start the task.
refusal-no-task = No task is running.
refusal-help-only = This link does not allow that.
refusal-invalid = The browser did not understand that command.

## embed.tsx

embed-empty-title = Nothing is shared here
embed-empty-detail = Open the whole link that you were given, with the part after #, or pair this device with a browser.
open-dashboard = Open the dashboard

## file-prompt.tsx

file-unreadable = This device could not read that file.
send-a-file = Send a file
sending-file = Sending { $name }
sending-files =
    { $count ->
        [one] Sending { $count } file
       *[other] Sending { $count } files
    }
sent-so-far = Sent so far
upload-progress = { $sent } of { $total }
upload-interrupted = It starts again when you have control.
page-wants-files = The page asks for files
page-wants-file = The page asks for a file
upload-limit = Send up to { $max } MiB from this device.
choose-files = Choose files

## help-screen.tsx

no-page = No page
show-keyboard = Show the keyboard
controller-notice = { $controller } is in control.
continue-here = Continue here
go-back = Go back
help-page-title = An agent needs you · FSB

## input-helpers.tsx

characters-typed =
    { $count ->
        [one] { $count } character typed
       *[other] { $count } characters typed
    }
paste = Paste

## new-tab.tsx

new-tab = New tab
open-a-tab = Open a tab
site-to-open = Site to open

## pair-failure.ts

get-new-code-advice = Choose “Pair a dashboard” in the extension for a new one.
in-a-minute = in a minute
too-many-attempts = Too many attempts. Try again { $time }.
code-wrong = That code is not right. Check it against the eight letters in the extension.
link-wrong = That link is not right.
code-expired = That code has expired.
link-expired = That link has expired.
code-used = That code was already used or replaced.
link-used = That link was already used or replaced.

## pair-form.tsx

code-missing = Type the eight letters that the extension shows.
link-damaged = The end of this link is cut off or has something added. Copy the whole link again, or type the code.
link-not-for-pairing = That is not a whole pairing link. Open a view-only or help link from the address bar.
pairing-code = Pairing code
pair-busy = Pairing…
pair = Pair

## pair-screen.tsx

back-to-browser = Back to { $name }
watch-a-browser = Watch a browser
pair-instructions = In the browser that you want to watch, open the FSB extension and choose { $label }.
pair-home-screen-app = Type the code here, even if Safari is already paired. Scanning the QR code would pair Safari, not this app.
no-extension-yet = No extension yet? { $setUp }, or { $demo }.
set-it-up = Set it up
try-the-demo = try the demo

## phone-layout-button.tsx

phone-layout = Phone layout

## notifications.tsx

notifications-on = On
notifications-on-detail = This device is set to ring when an agent asks for you, needs an approval or ends its task.
notifications-off = Off
notifications-off-detail = Have this device ring when an agent asks for you, needs an approval or ends its task.
checking = Checking…
notifications-pending-detail = Waiting for this device and the browser to agree.
browser-offline = Browser offline
notifications-offline-detail = The browser sends the notifications itself. They can be checked and changed once it is back.
notifications-blocked = Blocked
notifications-blocked-detail = This device blocks notifications from this site. Allow them in its settings, then come back.
needs-https = Needs https
needs-https-detail = Only a page on https can get notifications. Put the server behind TLS, or set a webhook in the extension’s settings.
not-supported = Not supported
not-supported-detail = This web browser cannot get push messages, or not in a private window. Use another, or set a webhook in the extension’s settings.
needs-home-screen = Needs the Home Screen
needs-home-screen-detail = An iPhone or iPad gives notifications only to an app on its Home Screen.
home-screen-add-step = Tap { $share }, then { $add }.
add-to-home-screen = Add to Home Screen
home-screen-open-step = Open FSB from the Home Screen. It does not have this page’s pairing.
home-screen-pair-step = In the extension, choose { $label }, and type the code into the app.
home-screen-bell-step = Tap the bell there.
push-accepted = The push service accepted the last one, { $time }.
notifications-muted = Only tests are sent while the owner has stopped sharing or ended control.
send-a-test = Send a test
turn-on = Turn on
turn-off = Turn off
notifications-unchanged = Notifications did not change. { $error }
notifications-state = Notifications: { $state }

## subscriptions.ts

service-worker-failed = The service worker did not install.
notifications-not-allowed = They were not allowed.

## recordings.tsx

synced-recordings-empty = No recordings. The browser’s owner makes one with Record this tab. To list them here, open Sync in the extension’s settings, turn on Recordings, and let this device read synced data.

## watch-screen.tsx

tasks = Tasks
agent-steps = Agent steps
request-gone = That request is no longer open.
