### The dashboard, help links and the embed. Translated by a model.

## agent-panel.tsx

tasks-off-paused = No hay tareas hasta que el propietario vuelva a compartir.
tasks-off-locked = No hay tareas mientras el propietario comparta una sola pestaña.
paused-by-owner = Pausado por el propietario
paused-by-name = Pausado por { $name }
waiting-for-you = Te espera
waiting-for-owner = Espera al propietario
waiting-for-answer = Espera una respuesta
agent-is-blocked = { $agent } está bloqueado
idle = Inactivo
agent-out-of-reach = Sin conexión
agent-at-work = { $name } está trabajando
blocked-by = Bloqueado por:
step-not-shared = El propietario no comparte esta página.
out-of-reach-with-task = No hay conexión con el navegador. Su tarea se muestra como estaba.
out-of-reach = No hay conexión con el navegador.
hand-back = Devolver
resume = Reanudar
owner-only-question = Un agente ha preguntado algo que solo el propietario puede responder, en el propio navegador.
agent-log = Preguntas, tareas y pasos
dashboard-chat-empty = Describe una tarea con tus palabras. Empieza en la pestaña compartida.
steps-empty = Los pasos de un agente aparecen aquí según los da.
all-steps = Pasos de todos los agentes, del último al primero

## browser-menu.tsx

helps-with-one-request = Ayuda con una solicitud
keep = Conservar
forget = Olvidar
browser-paired = { $scope } · vinculado el { $time }
revoke-failed = No se ha revocado el acceso. { $failure } Si aun así lo olvidas, revoca este dispositivo en la extensión.
revoke-warning = Esto revoca el acceso de este dispositivo. Para volver a mirar necesitarás otro código.
revoke-and-forget = Revocar y olvidar
forget-anyway = Olvidar igualmente
paired-browsers = Navegadores vinculados
others-need-attention =
    { $count ->
        [one] otro navegador necesita atención
       *[other] otros navegadores necesitan atención
    }

## control-bar.tsx

controller-badge = { $controller } tiene el control
take-control = Controlar
back = Atrás
forward = Adelante
reload = Recargar
address = Dirección
address-placeholder = Escribe una dirección web
tabs = Pestañas
tabs-empty = No se comparte ninguna pestaña abierta.
locked-by-owner = Fijada por el propietario
pin = Fijar
unpin-hint = Volver a seguir la pestaña activa del propietario
pin-hint = Seguir en esta pestaña cuando el propietario cambie
refusal-unknown = El navegador lo ha rechazado.

## dashboard.tsx

demo-forgotten = La demostración ha terminado, y este dispositivo la ha olvidado.
link-not-paired = Ese enlace es de un navegador que no está vinculado a este dispositivo.
storage-blocked = Este dispositivo bloquea el almacenamiento, así que la vinculación dura solo hasta que salgas de esta página.
pair-another-browser = Vincular otro navegador

## describe-browser.ts

online = En línea
pairing-expired = Vinculación caducada
pairing-revoked = Vinculación revocada
requests-wait =
    { $count ->
        [one] { $count } solicitud en espera
       *[other] { $count } solicitudes en espera
    }

## describe-help.ts

help-fetching-detail = Esperando al navegador.
help-blank-title = La pestaña no muestra ninguna página web
help-blank-detail = Si se está cargando una, aparecerá aquí enseguida.
help-claimed-title = Este enlace se usa en otro dispositivo
help-claimed-detail = Un enlace sirve para un solo dispositivo. Termina allí, o pide al agente otra solicitud.
help-elsewhere-title = Este enlace está abierto en otro lugar
help-elsewhere-detail = Solo funciona en un lugar a la vez. Si continúas aquí, se detiene allí.
help-stopped-title = El propietario ha dejado de compartir esto
help-stopped-detail = La solicitud volverá aquí si permite de nuevo compartir y el control remoto en la extensión.
help-busy-title = Otra persona está usando este navegador
help-busy-detail = Muestra una pestaña a la vez. La tuya aparecerá cuando termine, o reinténtalo cuando lleve un minuto sin actividad.
help-locked-title = El propietario solo comparte otra pestaña
help-locked-detail = Esta página aparecerá cuando deje de fijar esa pestaña en la extensión.
help-off-site-title = Este enlace no puede mostrar esa página
help-off-site-detail = La pestaña está en un sitio que el agente no puede usar o que el propietario no comparte.
help-no-tab-title = No hay ninguna página que mostrar
help-no-tab-detail = Puedes responder sin ella.
help-done-title = Todo listo
help-done-detail = Se avisa al agente de que has terminado. Puedes cerrar esta página.
help-answered-title = Respuesta enviada
help-answered-detail = El agente la recibirá a continuación. Puedes cerrar esta página.
help-skipped-title = Omitido
help-skipped-detail = Se avisa al agente de que lo has omitido. Puedes cerrar esta página.
help-ended-title = Este enlace ya no está activo
help-ended-detail = Su solicitud se respondió, se retiró o caducó. Si el agente aún te necesita, puede enviar otro enlace.
help-expired-title = Este enlace ha caducado
help-expired-detail = Un enlace dura 15 minutos. El agente puede enviar otro.

## describe-refusal.ts

refusal-busy = Otra persona tiene el control.
refusal-barred = El propietario ha cortado el control remoto. Puede volver a permitirlo en la extensión.
refusal-inactive = Primero toma el control.
refusal-no-tab = No hay ninguna pestaña que se pueda controlar.
refusal-debugger-blocked = Chrome no permite controlar esta pestaña.
refusal-other-extension = Otra extensión, como un gestor de contraseñas, tiene un marco en esta página, y Chrome no permite controlarla. Recarga la página, o pide al propietario que desactive esa extensión en este sitio.
refusal-hidden = El propietario no comparte esa parte de la página.
refusal-moved = La página cambió antes de que llegara el clic, así que no se ha pulsado nada.
refusal-paste = El portapapeles del propietario no se puede pegar a distancia.
refusal-paste-too-long = No se ha pegado nada, porque el texto tiene más de un millón de caracteres.
refusal-no-clipboard = Este navegador no ha dejado que el panel lea tu portapapeles.
refusal-no-chooser = La página ya no pide ningún archivo.
refusal-chooser-unsupported = La página pide una carpeta o acceso al disco, y eso solo puede darlo el propietario.
refusal-file-failed = La página no ha recibido el archivo. Reinténtalo, con { $max } MiB como máximo.
refusal-too-many-tabs = El navegador tiene demasiadas pestañas abiertas.
refusal-invalid-url = Eso no es una dirección web.
refusal-redacted-url = Parte de esa dirección está oculta para ti, así que no se puede abrir.
refusal-unsafe-scheme = Solo se pueden abrir direcciones http y https.
refusal-private = El propietario no comparte ese sitio.
refusal-locked = El propietario solo comparte esta pestaña.
refusal-navigate-failed = La pestaña no puede ir allí.
refusal-phone-layout-failed = Chrome no ha permitido cambiar el tamaño de la pestaña.
refusal-no-dialog = Este diálogo se abrió antes de empezar el control. Recarga la página para cerrarlo.
refusal-dispatch-failed = La página no ha aceptado esa acción.
refusal-flooded = La página no da abasto, y se han descartado algunas acciones.
refusal-owner-paused = El propietario ha pausado los agentes, y nadie más puede reanudarlos.
refusal-not-asked = Esa pregunta ya no está abierta.
refusal-invalid-task = Una tarea tiene entre 1 y { $max } caracteres.
refusal-task-running = Hay otra tarea en curso. Espera a que termine, o detenla.
refusal-no-provider = El navegador aún no tiene modelo. Su propietario puede elegir uno en los ajustes de la extensión.
refusal-task-failed = El navegador no ha podido iniciar la tarea.
refusal-no-task = No hay ninguna tarea en curso.
refusal-help-only = Este enlace no permite eso.
refusal-invalid = El navegador no ha entendido esa orden.

## embed.tsx

embed-empty-title = Aquí no se comparte nada
embed-empty-detail = Abre el enlace completo que recibiste, con la parte que sigue a #, o vincula este dispositivo con un navegador.
open-dashboard = Abrir el panel

## file-prompt.tsx

file-unreadable = Este dispositivo no ha podido leer ese archivo.
send-a-file = Enviar un archivo
sending-file = Enviando { $name }
sending-files =
    { $count ->
        [one] Enviando { $count } archivo
       *[other] Enviando { $count } archivos
    }
sent-so-far = Enviado hasta ahora
upload-progress = { $sent } de { $total }
upload-interrupted = Volverá a empezar cuando tengas el control.
page-wants-files = La página pide archivos
page-wants-file = La página pide un archivo
upload-limit = Envía hasta { $max } MiB desde este dispositivo.
choose-files = Elegir archivos

## help-screen.tsx

no-page = Sin página
show-keyboard = Mostrar el teclado
controller-notice = { $controller } tiene el control.
continue-here = Continuar aquí
go-back = Volver
help-page-title = Un agente te necesita · FSB

## input-helpers.tsx

characters-typed =
    { $count ->
        [one] { $count } carácter escrito
       *[other] { $count } caracteres escritos
    }
paste = Pegar

## new-tab.tsx

new-tab = Nueva pestaña
open-a-tab = Abrir una pestaña
site-to-open = Sitio que abrir

## pair-failure.ts

get-new-code-advice = Elige «Vincular un panel» en la extensión para obtener otro.
in-a-minute = dentro de un minuto
too-many-attempts = Demasiados intentos. Reinténtalo { $time }.
code-wrong = Ese código no es correcto. Compáralo con las ocho letras de la extensión.
link-wrong = Ese enlace no es correcto.
code-expired = Ese código ha caducado.
link-expired = Ese enlace ha caducado.
code-used = Ese código ya se ha usado o sustituido.
link-used = Ese enlace ya se ha usado o sustituido.

## pair-form.tsx

code-missing = Escribe las ocho letras que muestra la extensión.
link-damaged = El final de este enlace está cortado o tiene algo añadido. Vuelve a copiar el enlace entero, o escribe el código.
link-not-for-pairing = Eso no es un enlace de vinculación completo. Abre los enlaces de solo lectura o de ayuda desde la barra de direcciones.
pairing-code = Código de vinculación
pair-busy = Vinculando…
pair = Vincular

## pair-screen.tsx

back-to-browser = Volver a { $name }
watch-a-browser = Mira un navegador
pair-instructions = En el navegador que quieras ver, abre la extensión FSB y elige { $label }.
pair-home-screen-app = Escribe aquí el código, aunque Safari ya esté vinculado. Escanear el QR vincularía Safari, no esta app.
no-extension-yet = ¿Aún no tienes la extensión? { $setUp } o { $demo }.
set-it-up = Configúrala
try-the-demo = prueba la demostración

## phone-layout-button.tsx

phone-layout = Diseño para móvil

## notifications.tsx

notifications-on = Activadas
notifications-on-detail = Este dispositivo sonará cuando un agente te llame, necesite una aprobación o termine su tarea.
notifications-off = Desactivadas
notifications-off-detail = Haz que este dispositivo suene cuando un agente te llame, necesite una aprobación o termine su tarea.
checking = Comprobando…
notifications-pending-detail = Esperando a que este dispositivo y el navegador se pongan de acuerdo.
browser-offline = Navegador sin conexión
notifications-offline-detail = Las notificaciones las envía el propio navegador. Se podrán comprobar y cambiar cuando vuelva.
notifications-blocked = Bloqueadas
notifications-blocked-detail = Este dispositivo bloquea las notificaciones de este sitio. Permítelas en sus ajustes y vuelve.
needs-https = Requiere https
needs-https-detail = Solo una página con https puede recibir notificaciones. Pon el servidor tras TLS, o configura un webhook en los ajustes de la extensión.
not-supported = No compatible
not-supported-detail = Este navegador no puede recibir mensajes push, o no en una ventana privada. Usa otro, o configura un webhook en los ajustes de la extensión.
needs-home-screen = Requiere la pantalla de inicio
needs-home-screen-detail = Un iPhone o iPad solo da notificaciones a una app de su pantalla de inicio.
home-screen-add-step = Toca { $share } y luego { $add }.
add-to-home-screen = Añadir a pantalla de inicio
home-screen-open-step = Abre FSB desde la pantalla de inicio. No tiene la vinculación de esta página.
home-screen-pair-step = En la extensión, elige { $label } y escribe el código en la app.
home-screen-bell-step = Toca allí la campana.
push-accepted = El servicio push aceptó la última el { $time }.
notifications-muted = Solo se envían pruebas mientras el propietario no comparta o haya cortado el control.
send-a-test = Enviar una prueba
turn-on = Activar
turn-off = Desactivar
notifications-unchanged = Las notificaciones no han cambiado. { $error }
notifications-state = Notificaciones: { $state }

## subscriptions.ts

service-worker-failed = El service worker no se ha instalado.
notifications-not-allowed = No se han permitido.

## recordings.tsx

synced-recordings-empty = No hay grabaciones. El propietario del navegador hace una con Grabar esta pestaña. Para verlas aquí, abre Sincronización en los ajustes de la extensión, activa Grabaciones y deja que este dispositivo lea los datos sincronizados.

## watch-screen.tsx

tasks = Tareas
agent-steps = Pasos del agente
request-gone = Esa solicitud ya no está abierta.
