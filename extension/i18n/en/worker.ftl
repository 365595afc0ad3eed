### The toolbar's tooltip and notifications.

## badge.ts

tooltip-stopped = FSB: sharing is stopped
tooltip-recording = FSB: recording
tooltip-watched = FSB: watched by { $names }
tooltip-agent-paused = { $agent } is paused
tooltip-agent-working = { $agent } is at work
badge-agent = AI

## content.ts

an-agent = An agent
request-title =
    { $kind ->
        [question] { $agent } has a question
        [approve] { $agent } needs an approval
       *[turn] { $agent } needs you
    }
owner-request-body = Only the owner can answer it, at the browser itself.
owner-request-title = An agent is waiting for the owner
task-ended-title =
    { $status ->
        [completed] { $agent } finished its task
        [partial] { $agent } could not finish its task
       *[failed] { $agent } failed at its task
    }
hidden-task-body = The owner does not share its details.
test-notification-body = You will be told like this when an agent needs you, or ends its task.
test-notification-title = Notifications work
