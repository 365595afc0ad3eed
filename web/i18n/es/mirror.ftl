### The mirror: its states and controls. Translated by a model.

## mirror.ts

mirror-frame = Espejo de la pestaña compartida

## stage.ts

video-blob = Solo fotogramas: la página lo emite por su cuenta
video-stream = Solo fotogramas: es una emisión en directo
video-drm = No se muestra: tiene protección anticopia
video-private = Solo fotogramas: su dirección contiene un secreto
video-unreachable = Solo fotogramas: este dispositivo no puede cargarlo
picture-canvas = Imagen de la pestaña compartida

## file-upload.ts

upload-too-many = Elige { $max } archivos como máximo.
upload-too-large = Supera los { $max } MiB, así que no se ha enviado nada.
upload-name-too-long = El nombre de un archivo puede tener { $max } caracteres como máximo.

## keyboard.ts

remote-keyboard = Teclado de la pestaña compartida. Mayús+Esc para salir.

## select-picker.ts

remote-choices = Opciones de la pestaña compartida

## value-picker.ts

remote-value = Valor de la pestaña compartida

## describe-load-error.ts

load-error-name = Ningún sitio tiene ese nombre. Revisa la dirección.
load-error-refused = El sitio ha rechazado la conexión.
load-error-timeout = El sitio ha tardado demasiado en responder.
load-error-offline = El navegador compartido no tiene conexión a internet.
load-error-certificate = Chrome no ha podido establecer una conexión segura con el sitio.
load-error-status = El sitio ha respondido con un error y sin página.
load-error-blocked = El navegador compartido bloquea esta dirección.
sign-in-badge = Pide acceso
sign-in-title = Este sitio pide usuario y contraseña
sign-in-detail = Usa autenticación básica. Chrome la pide fuera de la página, así que solo el propietario puede iniciar sesión.
not-loaded-detail = Puede que el sitio no responda, o que Chrome pida a su propietario iniciar sesión. Recarga para saberlo.
not-loaded = Sin cargar
not-loaded-title = Esta página no se ha cargado
load-error-other = La página no se ha cargado.
unreachable = Inaccesible
unreachable-title = No se puede acceder a esta dirección
unreachable-detail = { $cause } Chrome indica { $code }.

## describe-picture.ts

picture-cause-pdf = Un PDF no se puede reflejar.
picture-cause-xml = La vista de Chrome de un archivo XML no se puede reflejar.
picture-cause-list = La lista abierta no se puede reflejar.
picture-cause-frame = Un marco de esta página no se puede reflejar.
picture-cause-size = Esta página es demasiado grande para reflejarla.
picture-cause-layout = El espejo no coincidía con la pestaña.
picture-cause-other = Parte de esta página no se puede reflejar.

## describe-status.ts

live = En directo
syncing = Sincronizando
loading-badge = Cargando
behind = Con retraso
incomplete = Incompleto
no-picture = Sin imagen
reconnecting = Reconectando
not-shareable = No compartible
private = Privado
paused = En pausa
no-tab = Sin pestaña
ended = Terminado
expired = Caducado
live-detail = El espejo está al día.
connecting-detail = Esperando a que responda el servidor.
syncing-detail = Esperando a que el navegador envíe lo que muestra ahora.
loading-title = La pestaña se está cargando
loading-detail = La nueva página aparecerá en cuanto la tenga el navegador.
behind-title = El espejo va con retraso
stale-detail = Se pondrá al día cuando el navegador vuelva a enviar la página.
behind-detail = La conexión de aquí o la del navegador es lenta o se ha cortado. El espejo se pondrá al día solo.
unmirrored-title = Esto no es todo lo que muestra la pestaña
unmirrored-detail = Este navegador no envía imágenes que mostrar en su lugar.
picture-pending-title = Obteniendo una imagen
picture-pending-detail = Esperando a que el navegador la tome.
picture-hidden-title = La pestaña no está en pantalla
picture-hidden-detail = Chrome solo toma imágenes de una pestaña que está delante o bajo control.
picture-moving-title = Algo privado se está moviendo
picture-moving-detail = Las imágenes volverán cuando se detenga y se pueda tapar.
picture-failed-title = El navegador no ha podido tomar una imagen
picture-failed-detail = Puede que la página esté ocupada. Se sigue intentando.
reconnecting-title = Sin conexión con el servidor
reconnecting-detail = Este dispositivo no tiene conexión o el servidor está caído. Se sigue intentando.
offline-title = El navegador está desconectado
offline-detail = Puede estar cerrado, en reposo o sin red. El espejo seguirá cuando vuelva.
restricted-detail = Chrome no deja entrar a las extensiones en páginas como sus ajustes o la Web Store. El espejo seguirá en una página normal.
private-title = Este sitio es privado
private-detail = El propietario nunca lo comparte. El espejo seguirá cuando pase a otro sitio.
paused-title = No se está compartiendo
paused-detail = El propietario ha dejado de compartir. Puede reanudarlo en la extensión.
no-tab-title = No hay ninguna pestaña que mostrar
no-tab-detail = El navegador está conectado. El espejo empezará cuando abra una página web.
revoked-title = El acceso ha terminado
revoked-detail = Se ha revocado o ya no es válido. El propietario del navegador puede volver a darte acceso.
expired-title = El acceso ha caducado
expired-detail = Se dio por un tiempo limitado. El propietario del navegador puede volver a darte acceso.
refused-badge = Rechazado
unverified-badge = Sin verificar
not-invited-title = Sin invitación
not-invited-detail = El navegador no tiene constancia de este dispositivo. Pide a su propietario un código o enlace nuevo.
not-encrypted-title = Solo pueden mirar los dispositivos cifrados
not-encrypted-detail = Este dispositivo o enlace no está cifrado de extremo a extremo, y el propietario no admite otros. Vuelve a vincularlo o pide un enlace nuevo.
wrong-key-title = Las claves no coinciden
wrong-key-detail = El enlace está dañado, o algo entre este dispositivo y el navegador cambió las claves. Pide al propietario que lo revoque y te dé otro.
no-key-title = El enlace está incompleto
no-key-detail = Falta su clave, la parte desde «key=», o está cortada. Abre el enlace entero o pide uno nuevo. Un dispositivo vinculado que haya perdido su clave debe vincularse de nuevo.
no-session-title = El navegador no está cifrando
no-session-detail = Este dispositivo solo acepta una conexión cifrada, y no ha empezado ninguna. Seguirá intentándolo. Si continúa, el propietario debería actualizar la extensión y volver a vincularlo.
tampered-title = Hay datos alterados o perdidos por el camino
tampered-detail = No pasaron la comprobación y no se han mostrado. Este dispositivo se está conectando de nuevo.
unverified-title = Esperando al propietario
unverified-detail = El propietario solo admite dispositivos verificados, y debe confirmar el número de este en la extensión.
private-controlled-detail = El propietario nunca lo comparte. Vuelve atrás, o ve a otra dirección.
behind-by = { $time } de retraso
behind-by-title = El espejo lleva { $time } de retraso
choose-picture = Elige Imagen para verlo.

## mirror-view.tsx

last-looked = Así se veía la pestaña la última vez.
showing-pictures = Se muestran imágenes.

## page-dialog.tsx

dialog-alert = La página muestra un aviso
dialog-confirm = La página pide confirmación
dialog-prompt = La página pide una respuesta
dialog-answer = Respuesta
dialog-ok = Aceptar
dialog-waits = La página espera hasta que se responda en el navegador compartido.

## view-controls.tsx

exit-fullscreen = Salir de pantalla completa
fullscreen = Pantalla completa
turn-sound-on = Activar el sonido
turn-sound-off = Silenciar
picture-hint = Mostrar imágenes de la pestaña, si el espejo se ve mal
picture = Imagen
zoom-out = Alejar
zoom-in = Acercar
fit = Ajustar
fit-hint = Mostrar toda la pestaña
real-size-hint = Mostrar la pestaña a tamaño real

## encryption-lock.tsx

encryption = Cifrado
peer-stock = un visor del FSB original
peer-plain = un dispositivo sin cifrar
peer-agent = un agente remoto
lock-exposed =
    { $count ->
        [one] El servidor puede leer la página: está conectado { $peers }.
       *[other] El servidor puede leer la página: están conectados { $peers }.
    }
lock-encrypted-title = Cifrado de extremo a extremo
lock-unverified-title = Cifrado, sin verificar
lock-other-unverified-title = Cifrado, pero hay otro dispositivo sin verificar
lock-exposed-title = Cifrado aquí, pero el servidor puede leer la página
lock-plain-title = Sin cifrado de extremo a extremo
lock-encrypted-detail = La página y lo que haces van cifrados entre este dispositivo y el navegador compartido. El servidor ve tamaños, tiempos y quién está conectado.
lock-unverified-detail = La página y lo que haces van cifrados. Si los números son iguales, el otro extremo es el navegador compartido y no el servidor.
lock-exposed-detail = Lo que haces sigue cifrado, pero se puede leer lo que deja en la página. Esto termina cuando se vayan.
lock-plain-detail = El servidor puede leer la página y lo que haces.
lock-plain-causes = Puede que el navegador use el FSB original o una extensión antigua. O esta vinculación o enlace es antiguo, o se creó para un visor del FSB original o un agente remoto. Con una extensión actual, un código o enlace nuevo va cifrado.
lock-other-unverified = Está mirando otro dispositivo cuyo número no ha confirmado el propietario.
lock-by-link = La clave del enlace o del código QR verificó esta conexión.
lock-reported-confirmed = El navegador informa de que su propietario confirmó este número. Solo es una prueba si viste allí el mismo número.
lock-compare = Compáralo con el número del navegador compartido y pulsa allí Los números coinciden. Si son distintos, detente y pide que se revoque este dispositivo.
number-notice = ¿Muestra también el navegador { $number }?
hide-number = Ocultar el número
