### The popup, the side panel, the approval window and the extension's shared components. Translated by a model.

## approve.tsx

approve-title = FSB: un agente espera

## panel.tsx

panel-title = Tareas de FSB

## agent-notice.tsx

you-paused-agents = Has pausado los agentes.
viewer-paused-agents = { $name } ha pausado los agentes.
paused-agents-detail = Pueden leer páginas, y sus acciones esperan.
agent-working-here = { $name } está trabajando en este navegador.
resume-agents = Reanudar agentes
pause-agents = Pausar agentes

## copy.tsx

copied = Copiado
copy-failed = No se ha copiado
copy = Copiar
loopback-hint = Solo este ordenador puede abrir esta dirección. Para un móvil de tu red, inicia el servidor con { $command }.

## device-list.tsx

refused-unverified = Rechazado hasta que confirmes su número
refused-plain = Rechazado: solo admites dispositivos verificados y cifrados
run-tools = Usar herramientas
help-with-one-request = Ayudar con una solicitud
revoke = Revocar
revoke-name = Revocar { $name }
revoke-question = ¿Revocar?
in-use = En uso
connected-sees-nothing = Conectado, no ve nada
watching-now = Mirando ahora
last-seen-time = Visto { $time }
not-used-yet = Aún sin usar
ends-time = Caduca { $time }
rename-name = Renombrar { $name }
paired-devices = Dispositivos vinculados

## edits.tsx

list-changed-elsewhere = Esta lista ha cambiado en otro lugar. Al guardar se conserva ese cambio y se añade el tuyo.
changed-elsewhere = Esto se cambió en otro lugar a «{ $value }». Al guardar se sustituye.

## conflict-notice.tsx

conflicts-waiting =
    { $count ->
        [one] La sincronización ha apartado { $count } cambio que hiciste aquí.
       *[other] La sincronización ha apartado { $count } cambios que hiciste aquí.
    }
compare-and-choose = Compara y elige
held-lines-waiting =
    { $count ->
        [one] La sincronización pide quitar { $count } línea de tus listas de privacidad. Aquí sigue vigente.
       *[other] La sincronización pide quitar { $count } líneas de tus listas de privacidad. Aquí siguen vigentes.
    }
held-notes-waiting =
    { $count ->
        [one] La sincronización trajo { $count } instrucción que el piloto automático aún no sigue.
       *[other] La sincronización trajo { $count } instrucciones que el piloto automático aún no sigue.
    }
held-review = Revisar

## hub-search.tsx

search-the-hub = Buscar en el catálogo
hub-search-placeholder = Un dominio, o palabras
search = Buscar
hub-no-match =
    { $noun ->
        [pack] Ningún paquete coincide.
       *[map] Ningún mapa coincide.
    }
hub-results = Resultados del catálogo
more = Más

## navigation.tsx

open-side-panel = Abrir panel lateral

## removal-notice.tsx

removal-detail = { $title } La sincronización está desactivada. Este navegador conserva sus datos y sus dispositivos vinculados, en una cuenta nueva propia. Para volver, únete con un código del otro navegador.
removal-title = Otro navegador ha quitado este de tu cuenta.
dismiss = Cerrar aviso

## rename-form.tsx

new-name-for = Nuevo nombre de { $name }
rename = Renombrar

## task-box.tsx

tasks-need-model = Las tareas necesitan un modelo, en la nube o en este ordenador.
choose-one = Elegir uno
panel-empty = Describe una tarea con tus palabras, como «Busca el plan más barato de esta página». Empieza en la pestaña en la que estás, y cada paso aparece aquí.

## workflow-offer.tsx

workflow-offer = Añadir estos pasos al mapa del sitio…
workflow-name = ¿Qué hacen estos pasos en { $site }?
workflow-name-placeholder = Buscar un pedido
workflow-offer-hint = La tarea, el resultado y todo lo que se escribió quedan fuera. No se guarda ni se publica nada hasta que revises el mapa.
review-workflow = Revisar el flujo

## approval-window.tsx

approval-heading = Un agente te espera

## panel.tsx

overview = Resumen
history = Historial

## pairing-card.tsx

scope-control-hint = Ve tus pestañas, y puede hacer clic, escribir y navegar en tu nombre.
scope-view-hint = Ve la pestaña compartida, y no puede tocarla.
pairing = Vinculación
pairing-expired-notice = El código ha caducado. Vincula de nuevo para obtener otro.
pairing-scope = Qué puede hacer el panel
pairing-resumes = Al vincular se vuelve a compartir con todos los dispositivos vinculados.
pairing-qr = Código QR que abre el panel y lo vincula
pairing-time-left = Sirve una vez, durante { $time }
pairing-instructions = Escanéalo, o escribe el código en { $link }
copy-link = Copiar enlace

## popup.tsx

settings = Ajustes
sharing-stopped-badge = Detenido
suspended = Suspendida
not-shared = Sin compartir
count-watching = { $count } mirando
plain-watcher-warning = Un dispositivo sin cifrar está mirando, así que el servidor puede leer la página.
unverified-watcher-warning = Un dispositivo que no has verificado está mirando. Compara su número en la lista de abajo.
nobody-watching = Nadie mira
starting = Iniciando
key-refused = El servidor ya no conoce este navegador. Su clave se conserva, y sus dispositivos volverán si se repara el servidor. Vincular ahora crea una cuenta nueva.
account-suspended = El operador del servidor ha suspendido esta cuenta. Su clave, dispositivos y datos se conservan, y volverán a funcionar cuando se reactive.
connection-replaced = Otro navegador con la misma clave de dispositivo ha tomado el relevo.
share-from-this-browser = Compartir desde este navegador
control-ended = Has cortado el control remoto. Los dispositivos vinculados solo pueden mirar.
controlling-browser = { $controller } está controlando este navegador.
allow-control-again = Volver a permitir el control
end-control = Cortar el control
server-line = Servidor: { $url }
watch-another-browser = Mirar otro navegador
bundled-dashboard-hint = Esta página es parte de la extensión y no ejecuta código del servidor. Escribe un código, o pega un enlace de vinculación, de solo lectura o de ayuda, de { $server }. Para usar otro servidor, ve a { $settings }.

## share-link-card.tsx

for-stock-viewer = Para un visor del FSB original o de PhantomStream
for-stock-viewer-hint = Sin cifrar: el servidor puede leer la página mientras se mira.
stock-link-refused = No mostrará nada mientras «Solo dispositivos verificados y cifrados» esté activado.
for-1-hour = Durante 1 hora
for-1-day = Durante 1 día
for-7-days = Durante 7 días
name = Nombre
for-15-minutes = Durante 15 minutos
link-while-stopped = No se está compartiendo, así que este enlace no muestra nada hasta que lo reanudes.
resume-for-all-devices = Reanudar para todos
link = Enlace
embed-code = Código para insertar
share-link-title = Compartir un enlace solo para mirar
share-link-detail = Cualquiera que tenga el enlace puede mirar, sin código. Se muestra una sola vez.
link-name-placeholder = Para quién es (opcional)
link-lifetime = Duración del enlace
make-link = Crear enlace

## sharing-card.tsx

sharing-stopped-title = No se está compartiendo
sharing-stopped-detail = Los dispositivos vinculados no ven nada hasta que lo reanudes.
reading-tabs = Revisando tus pestañas…
tab-restricted-detail = Chrome no deja entrar en ella a las extensiones.
tab-private-title = Esta pestaña es privada
tab-private-detail = Quien mira no ve la página ni su dirección.
tab-gone-title = La pestaña fijada ya no está
tab-gone-detail = No se comparte nada hasta que la sueltes.
tab-none-title = Ninguna pestaña que compartir
tab-none-detail = Abre una página web. Los paneles nunca se comparten.
watched-by = La está viendo: { $names }
a-watcher-would-see = Quien mire verá
unlock-tab = Soltar pestaña
lock-to-this-tab = Fijar esta pestaña
never-share-this-site = Excluir este sitio
resume-sharing = Volver a compartir
stop-sharing = Dejar de compartir

## tab-actions.tsx

stop-recording = Detener grabación
record-this-tab = Grabar esta pestaña
map-this-site = Mapear este sitio

## update-notice.tsx

update-offered = El servidor tiene una extensión más reciente: { $version }
update-instructions = Esta es la { $version }. { $link }, descomprímela sobre la carpeta de esta extensión y recarga FSB en { $command }. Si se cargara desde otra carpeta, empezaría sin tus datos.
download-it = Descárgala

## verification.tsx

mark-verified = Cifrado y verificado
mark-unverified = Cifrado, sin verificar
mark-pairing = Aún sin intercambiar claves
mark-unknown = Revocado, o no emitido por este navegador, que lo rechaza
plain-agent = Sin cifrar: un agente remoto
plain-help = Sin cifrar: la petición de un agente remoto
plain-stock = Sin cifrar: un visor del FSB original
plain-viewer = Sin cifrar: creado para visores del FSB original, o un dispositivo, enlace o programa antiguo
plain-controller = Sin cifrar: un dispositivo antiguo o un programa
verify-name = Verificar { $name }
compare-number = Comprueba que el dispositivo muestra el mismo número. «Son distintos» le quita el acceso.
numbers-differ = Son distintos
