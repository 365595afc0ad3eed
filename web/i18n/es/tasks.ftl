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
step-not-approved = No aprobado
step-outcome-unknown = Puede que se ejecutara
message-read = Leído
message-waiting = Aún sin leer
message-unread = No se leyó antes de terminar la tarea
message-reuse = Editar y enviar
result-cut = Esto es solo el principio de la respuesta, que es demasiado larga para enviarla. El resto está en el Historial del navegador.
task-outside-chat = No forma parte de este chat, así que el siguiente mensaje no la tiene en cuenta.

## task-view.tsx, composer.tsx and chat-log.tsx

chat = Chat
new-chat = Nuevo chat
chat-send = Enviar
chat-newest = Lo último
chat-placeholder = Continúa la conversación
chat-steer-placeholder = Amplía o corrige la tarea
chat-unsupported = Este navegador ejecuta cada tarea por separado, sin recordar las anteriores.
chat-cannot-steer = Esta tarea no admite mensajes desde aquí. Espera a que termine, o detenla.
chat-has-hidden = Tu siguiente mensaje no tiene en cuenta las tareas que el propietario no comparte.
chat-follows-up =
    { $count ->
        [one] Esto continúa la última tarea del chat.
       *[other] Esto continúa las { $count } tareas del chat.
    }
chat-dropped =
    { $count ->
        [one] Una tarea antigua ha salido de este chat, así que el siguiente mensaje no la tiene en cuenta.
       *[other] { $count } tareas antiguas han salido de este chat, así que el siguiente mensaje no las tiene en cuenta.
    }
chat-unlisted =
    { $count ->
        [one] Una tarea antigua de este chat no se muestra aquí.
       *[other] { $count } tareas antiguas de este chat no se muestran aquí.
    }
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
