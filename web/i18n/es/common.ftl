### Words that several areas use. Translated by a model.

add-a-browser = Añadir un navegador
agent = Agente
autopilot = Piloto automático
blocked = Bloqueado
cancel = Cancelar
card-number = Número de tarjeta
choose-a-file = Elegir un archivo
close = Cerrar
completed = Completada
confirm-question = ¿{ $label } definitivamente?
connecting = Conectando
count-steps =
    { $count ->
        [one] { $count } paso
       *[other] { $count } pasos
    }
delete = Eliminar
delivery-failed = La última falló el { $time }. { $error }
done = Hecho
download = Descargar
failed = Error
fetching-the-page = Obteniendo la página
interrupted = Interrumpida
just-now = ahora mismo
loading = Cargando…
notifications = Notificaciones
offline = Sin conexión
open = Abrir
pair-a-dashboard = Vincular un panel
partly-done = Hecha en parte
pause = Pausar
recordings = Grabaciones
release = Liberar
restricted-title = Esta página no se puede compartir
running = En curso
share = Compartir
shared-tab = Pestaña compartida
stop = Detener
stopped = Detenida
take-over = Intervenir
task = Tarea
try-again = Reintentar
unknown = Desconocido
untitled-page = Página sin título
watch-and-control = Mirar y controlar
watch-only = Solo mirar
within-a-minute = en menos de un minuto

## Verifying a device

numbers-match = Los números coinciden
