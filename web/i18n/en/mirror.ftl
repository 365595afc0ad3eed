### The mirror: its states and controls.

## mirror.ts

mirror-frame = Mirror of the shared tab

## stage.ts

video-blob = Stills only: the page streams this itself
video-stream = Stills only: this is a live feed
video-drm = Not shown: this is copy-protected
video-private = Stills only: its address holds a secret
video-unreachable = Stills only: this device cannot load it
picture-canvas = Picture of the shared tab

## file-upload.ts

upload-too-many = Choose at most { $max } files.
upload-too-large = That is over { $max } MiB, so nothing was sent.
upload-name-too-long = A file's name can have at most { $max } characters.

## keyboard.ts

remote-keyboard = Keyboard for the shared tab. Shift+Escape leaves it.

## select-picker.ts

remote-choices = Choices in the shared tab

## value-picker.ts

remote-value = Value in the shared tab

## describe-load-error.ts

load-error-name = No site has that name. Check the address.
load-error-refused = The site refused the connection.
load-error-timeout = The site took too long to answer.
load-error-offline = The shared browser has no internet connection.
load-error-certificate = Chrome could not make a secure connection to the site.
load-error-status = The site answered with an error and no page.
load-error-blocked = The shared browser blocks this address.
sign-in-badge = Sign-in
sign-in-title = This site asks for a user name and password
sign-in-detail = It uses basic authentication. Chrome asks outside the page, so only the owner can sign in.
not-loaded-detail = The site may be unreachable, or Chrome may be asking its owner to sign in. Reload to see which.
not-loaded = Not loaded
not-loaded-title = This page did not load
load-error-other = The page did not load.
unreachable = Unreachable
unreachable-title = This address cannot be reached
unreachable-detail = { $cause } Chrome reports { $code }.

## describe-picture.ts

picture-cause-pdf = A PDF cannot be mirrored.
picture-cause-xml = Chrome’s view of an XML file cannot be mirrored.
picture-cause-list = The open list cannot be mirrored.
picture-cause-frame = A frame in this page cannot be mirrored.
picture-cause-size = This page is too large to mirror.
picture-cause-layout = The mirror did not match the tab.
picture-cause-other = Part of this page cannot be mirrored.

## describe-status.ts

live = Live
syncing = Syncing
loading-badge = Loading
behind = Behind
incomplete = Incomplete
no-picture = No picture
reconnecting = Reconnecting
not-shareable = Not shareable
private = Private
paused = Paused
no-tab = No tab
ended = Ended
expired = Expired
live-detail = The mirror is up to date.
connecting-detail = Waiting for the server to answer.
syncing-detail = Waiting for the browser to send what it shows now.
loading-title = The tab is loading
loading-detail = The new page appears as soon as the browser has it.
behind-title = The mirror is behind
stale-detail = It catches up when the browser sends the page again.
behind-detail = The connection here or at the browser is slow or has stopped. The mirror catches up by itself.
unmirrored-title = This is not all that the tab shows
unmirrored-detail = This browser sends no pictures to show instead.
picture-pending-title = Fetching a picture
picture-pending-detail = Waiting for the browser to take one.
picture-hidden-title = The tab is not on screen
picture-hidden-detail = Chrome takes pictures only of a tab that is in front, or is being controlled.
picture-moving-title = Something private is moving
picture-moving-detail = Pictures resume once it is still and can be painted out.
picture-failed-title = The browser could not take a picture
picture-failed-detail = The page may be busy. It keeps trying.
reconnecting-title = No connection to the server
reconnecting-detail = This device is offline or the server is down. It keeps trying.
offline-title = The browser is offline
offline-detail = It may be closed, asleep or without a network. The mirror resumes when it is back.
restricted-detail = Chrome keeps extensions out of pages such as its settings and the Web Store. The mirror resumes on an ordinary page.
private-title = This site is private
private-detail = The owner never shares it. The mirror resumes when they move to another site.
paused-title = Sharing is paused
paused-detail = The owner stopped sharing. They can resume it in the extension.
no-tab-title = There is no tab to show
no-tab-detail = The browser is connected. The mirror starts when it opens a web page.
revoked-title = Access has ended
revoked-detail = It was revoked or is no longer valid. The browser’s owner can give you access again.
expired-title = Access has expired
expired-detail = It was given for a limited time. The browser’s owner can give you access again.
refused-badge = Refused
unverified-badge = Not verified
not-invited-title = Not invited
not-invited-detail = The browser has no record of this device. Ask its owner for a new code or link.
not-encrypted-title = Only encrypted devices may watch
not-encrypted-detail = This device or link is not end-to-end encrypted, and the owner admits no others. Pair again, or ask for a new link.
wrong-key-title = The keys do not match
wrong-key-detail = The link is damaged, or something between this device and the browser changed the keys. Ask the owner to revoke it and give you a new one.
no-key-title = The link is incomplete
no-key-detail = Its key, the part from “key=” on, is missing or cut short. Open the whole link, or ask for a new one. A paired device that has lost its key must pair again.
no-session-title = The browser is not encrypting
no-session-detail = This device accepts only an encrypted connection, and none has started. It keeps trying. If this lasts, the owner should update the extension and pair again.
tampered-title = Data was changed or lost on the way
tampered-detail = It failed its check and was not shown. This device is connecting again.
unverified-title = Waiting for the owner
unverified-detail = The owner admits only verified devices, and must confirm this one’s number in the extension.
private-controlled-detail = The owner never shares it. Go back, or to another address.
behind-by = { $time } behind
behind-by-title = The mirror is { $time } behind
choose-picture = Choose Picture to see it.

## mirror-view.tsx

last-looked = This is how the tab last looked.
showing-pictures = Showing pictures.

## page-dialog.tsx

dialog-alert = The page shows an alert
dialog-confirm = The page asks for confirmation
dialog-prompt = The page asks for an answer
dialog-answer = Answer
dialog-ok = OK
dialog-waits = The page waits until this is answered in the shared browser.

## view-controls.tsx

exit-fullscreen = Exit fullscreen
fullscreen = Fullscreen
turn-sound-on = Turn sound on
turn-sound-off = Turn sound off
picture-hint = Show pictures of the tab, if the mirror looks wrong
picture = Picture
zoom-out = Zoom out
zoom-in = Zoom in
fit = Fit
fit-hint = Show the whole tab
real-size-hint = Show the tab at its real size

## encryption-lock.tsx

encryption = Encryption
peer-stock = a stock viewer
peer-plain = an unencrypted device
peer-agent = a remote agent
lock-exposed =
    { $count ->
        [one] The server can read the page: { $peers } is connected.
       *[other] The server can read the page: { $peers } are connected.
    }
lock-encrypted-title = End-to-end encrypted
lock-unverified-title = Encrypted, not verified
lock-other-unverified-title = Encrypted, but another device is not verified
lock-exposed-title = Encrypted here, but the server can read the page
lock-plain-title = Not end-to-end encrypted
lock-encrypted-detail = The page and your input are encrypted between this device and the shared browser. The server sees sizes, timing and who is connected.
lock-unverified-detail = The page and your input are encrypted. Equal numbers show that the other end is the shared browser, and not the server.
lock-exposed-detail = Your input is still encrypted, but what it puts on the page can be read. This ends when they leave.
lock-plain-detail = The server can read the page and your input.
lock-plain-causes = The browser may run stock FSB or an older extension. Or this pairing or link is an older one, or was made for a stock viewer or a remote agent. With a current extension, a new code or link is encrypted.
lock-other-unverified = Another device is watching whose number the owner has not confirmed.
lock-by-link = The key in the link or QR code verified this connection.
lock-reported-confirmed = The browser reports that its owner confirmed this number. That is proof only if you saw the same number there.
lock-compare = Compare it with the number in the shared browser, and press Numbers match there. If they differ, stop and have this device revoked.
number-notice = Check that the browser also shows { $number }
hide-number = Hide the number
