### Words that several areas use.

add-a-browser = Add a browser
agent = Agent
autopilot = Autopilot
blocked = Blocked
cancel = Cancel
card-number = Card number
choose-a-file = Choose a file
close = Close
completed = Completed
confirm-question = { $label } for good?
connecting = Connecting
count-steps =
    { $count ->
        [one] { $count } step
       *[other] { $count } steps
    }
delete = Delete
delivery-failed = The last one failed, { $time }. { $error }
done = Done
download = Download
failed = Failed
fetching-the-page = Fetching the page
interrupted = Interrupted
just-now = just now
loading = Loading…
notifications = Notifications
offline = Offline
open = Open
pair-a-dashboard = Pair a dashboard
partly-done = Partly done
pause = Pause
recordings = Recordings
release = Release
restricted-title = This page cannot be shared
running = Running
share = Share
shared-tab = Shared tab
stop = Stop
stopped = Stopped
take-over = Take over
task = Task
try-again = Try again
unknown = Unknown
untitled-page = Untitled page
watch-and-control = Watch and control
watch-only = Watch only
within-a-minute = within a minute

## Verifying a device

numbers-match = Numbers match
