### Words that several areas use. Translated by a model.

agent = Agente
autopilot = Piloto automático
blocked = Bloqueado
cancel = Cancelar
card-number = Número de tarjeta
choose-a-file = Elegir un archivo
close = Cerrar
completed = Completada
connecting = Conectando
count-steps =
    { $count ->
        [one] { $count } paso
       *[other] { $count } pasos
    }
delete = Eliminar
done = Hecho
failed = Error
fetching-the-page = Obteniendo la página
interrupted = Interrumpida
just-now = ahora mismo
loading = Cargando…
offline = Sin conexión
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
try-again = Reintentar
unknown = Desconocido
untitled-page = Página sin título
watch-and-control = Mirar y controlar
watch-only = Solo mirar
within-a-minute = en menos de un minuto
