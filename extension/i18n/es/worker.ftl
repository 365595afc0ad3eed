### The toolbar's tooltip and notifications. Translated by a model.

## badge.ts

tooltip-stopped = FSB: no se está compartiendo
tooltip-recording = FSB: grabando
tooltip-watched = FSB: mirando: { $names }
tooltip-agent-paused = { $agent } está en pausa
tooltip-agent-working = { $agent } está trabajando
badge-agent = IA

## content.ts

an-agent = Un agente
request-title =
    { $kind ->
        [question] { $agent } tiene una pregunta
        [approve] { $agent } necesita una aprobación
       *[turn] { $agent } te necesita
    }
owner-request-body = Solo el propietario puede responder, en el propio navegador.
owner-request-title = Un agente espera al propietario
task-ended-title =
    { $status ->
        [completed] { $agent } ha terminado su tarea
        [partial] { $agent } no ha podido terminar su tarea
       *[failed] { $agent } ha fallado en su tarea
    }
hidden-task-body = El propietario no comparte sus detalles.
test-notification-body = Así se te avisará cuando un agente te necesite o termine su tarea.
test-notification-title = Las notificaciones funcionan
