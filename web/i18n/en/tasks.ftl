### Tasks, their results and agents' questions.

## chart.tsx

cannot-draw =
    { $kind ->
        [diagram] The diagram cannot be drawn: { $reason }
        [chart] The chart cannot be drawn: { $reason }
       *[reply] The reply cannot be drawn: { $reason }
    }
chart-title = Chart: { $title }
show-as-table = Show as a table
series-number = Series { $number }

## markdown.tsx

invalid-image = It is not a valid image.
drawing-a-diagram = Drawing a diagram…
diagram-type = Diagram: { $type }
show-as-text = Show as text

## task-card.tsx

thinking = Thinking
acting = Acting
waiting = Waiting
retrying = Retrying
task-hidden = A task that the owner does not share
task-untitled = A task
task-steps = The task's steps
tokens-unknown = Tokens unknown
count-tokens = { $count } tokens
cost-unknown = Cost unknown
last-steps =
    { $count ->
        [one] The last { $shown } of { $count } step
       *[other] The last { $shown } of { $count } steps
    }
latest-task = Latest task
step-not-approved = Not approved
step-outcome-unknown = May have run
message-read = Read
message-waiting = Not read yet
message-unread = Not read before the task ended
message-reuse = Edit and send
result-cut = This is only the start of the answer, which is too long to send. The browser's History has the rest.
task-outside-chat = Not part of this chat, so a follow-up does not see it.

## task-view.tsx, composer.tsx and chat-log.tsx

chat = Chat
new-chat = New chat
chat-send = Send
chat-newest = Newest
chat-placeholder = Ask a follow-up
chat-steer-placeholder = Add to the task, or correct it
chat-unsupported = This browser runs each task on its own, with no memory of the earlier ones.
chat-cannot-steer = This task takes no messages from here. Wait for it, or stop it.
chat-has-hidden = Your follow-up does not see the tasks that the owner does not share.
chat-follows-up =
    { $count ->
        [one] This follows up on the chat's last task.
       *[other] This follows up on the chat's { $count } tasks.
    }
chat-dropped =
    { $count ->
        [one] An older task has dropped out of this chat, so a follow-up does not see it.
       *[other] { $count } older tasks have dropped out of this chat, so a follow-up does not see them.
    }
chat-unlisted =
    { $count ->
        [one] An older task of this chat is not shown here.
       *[other] { $count } older tasks of this chat are not shown here.
    }
task-too-long = The task has { $count } characters, and the most is { $max }.
use-again = Use again
task-placeholder = What should the browser do?
task-newline-hint = Shift+Enter adds a line
run-task = Run task
earlier-tasks = Earlier tasks

## questions.tsx

deny = Deny
approve = Approve
decline = Decline
answer = Answer
skip = Skip
your-turn = Your turn
your-answer = Your answer
other-answer-placeholder = Or type another answer
answer-placeholder = Type your answer
time-left = { $time } left
show-page = Show page
