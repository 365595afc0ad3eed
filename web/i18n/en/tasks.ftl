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

## task-view.tsx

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
