### Words that several areas use.

cancel = Cancel
close = Close
delete = Delete
failed = Failed
fetching-the-page = Fetching the page
just-now = just now
loading = Loading…
offline = Offline
pause = Pause
recordings = Recordings
take-over = Take over
try-again = Try again
untitled-page = Untitled page
within-a-minute = within a minute
