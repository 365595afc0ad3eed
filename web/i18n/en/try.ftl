### The demo and its sample page.

## invite.tsx

invite-compare = Does { $name } show this number? Then nobody is in between.
invite-plain = { $name } is not encrypted, so the server can read the page.
invite-qr = QR code that opens this demo in the dashboard
invite-instructions = Scan this, or open { $address } and type
invite-expiry = It works once, for another { $time }. { $link }
watch-in-new-tab = Watch in a new tab
invite-loopback = Only this computer can reach this address. For a phone on your network, start the server with { $command }.
invite-used = The code has been used.
invite-title = Watch from another device
invite-detail = A real browser pairs in the same way.
watching-names = Watching: { $names }
getting-a-code = Getting a code…
invite-expired = The code has expired.
get-a-new-code = Get a new code

## sample.tsx

croissant = Croissant
baguette = Baguette
pretzel = Pretzel
sample-remove = Remove a { $name }
sample-add = Add a { $name }
sample-bakery = Sample bakery
sample-subtitle = Not a real shop
sample-note = Note on the bag
sample-note-placeholder = Type anything
sample-note-hint = The mirror shows this.
sample-card-hint = The mirror masks this. Make one up.
total = Total
sample-order = Place a pretend order
orders = Orders

## try.tsx

demo-ends-in = Demo ends in { $time }
the-mirror = The mirror
demo-starting-title = Starting the demo
demo-starting-detail = Asking the server for a throwaway room.
demo-failed-title = The demo could not start
demo-ended-title = The demo has ended
demo-ended-detail = Its throwaway room has expired. Nothing is captured now, and no device can watch.
demo-restart = Start a new demo
the-page = The page
demo-page-hint = Click, type and scroll here

## use-demo.ts

demo-page = Demo page
