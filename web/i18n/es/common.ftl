### Words that several areas use. Translated by a model.

cancel = Cancelar
close = Cerrar
delete = Eliminar
failed = Error
fetching-the-page = Obteniendo la página
just-now = ahora mismo
loading = Cargando…
offline = Sin conexión
pause = Pausar
recordings = Grabaciones
take-over = Intervenir
try-again = Reintentar
untitled-page = Página sin título
within-a-minute = en menos de un minuto
