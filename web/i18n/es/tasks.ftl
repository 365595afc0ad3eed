### Tasks, their results and agents' questions. Translated by a model.

## chart.tsx

cannot-draw =
    { $kind ->
        [diagram] No se puede dibujar el diagrama: { $reason }
        [chart] No se puede dibujar el gráfico: { $reason }
       *[reply] No se puede mostrar la respuesta: { $reason }
    }
chart-title = Gráfico: { $title }
show-as-table = Ver como tabla
series-number = Serie { $number }

## markdown.tsx

invalid-image = No es una imagen válida.
drawing-a-diagram = Dibujando un diagrama…
diagram-type = Diagrama: { $type }
show-as-text = Ver como texto

## task-card.tsx

thinking = Pensando
acting = Actuando
waiting = Esperando
retrying = Reintentando
task-hidden = Una tarea que el propietario no comparte
task-untitled = Una tarea
task-steps = Pasos de la tarea
tokens-unknown = Tokens desconocidos
count-tokens = { $count } tokens
cost-unknown = Coste desconocido
last-steps =
    { $count ->
        [one] Los últimos { $shown } de { $count } paso
       *[other] Los últimos { $shown } de { $count } pasos
    }
latest-task = Última tarea

## task-view.tsx

task-too-long = La tarea tiene { $count } caracteres, y el máximo es { $max }.
use-again = Reutilizar
task-placeholder = ¿Qué debe hacer el navegador?
task-newline-hint = Mayús+Intro añade una línea
run-task = Ejecutar
earlier-tasks = Tareas anteriores

## questions.tsx

deny = Denegar
approve = Aprobar
decline = Rechazar
answer = Responder
skip = Omitir
your-turn = Te toca
your-answer = Tu respuesta
other-answer-placeholder = O escribe otra respuesta
answer-placeholder = Escribe tu respuesta
time-left = quedan { $time }
show-page = Ver página
