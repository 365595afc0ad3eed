### The options page. Translated by a model.

## options.tsx

options-title = Ajustes de FSB

## agents.tsx

on-this-computer = En este ordenador
through-the-stock-server = Por el servidor original
from-the-cloud = Desde la nube
replay = Repetición
uploaded = Subido
bridge-port = Puerto del puente
bridge-port-hint = El puerto de este ordenador en el que fsb mcp espera a la extensión.
agents-at-once = Agentes a la vez
agents-at-once-hint = Se rechaza a cualquier otro agente hasta que uno termine o se libere.
triggers-at-once = Disparadores a la vez
triggers-at-once-hint = Un disparador vigila una página para un agente, hasta que se cumple su condición.
at-work = Trabajando
agents-empty = Ningún agente está usando este navegador.
agents-at-work = Agentes trabajando
count-tabs =
    { $count ->
        [one] { $count } pestaña
       *[other] { $count } pestañas
    }
last-call-time = Última llamada { $time }
agent-holds = Ocupa { $tabs }
release-name = Liberar { $name }
release-agent-hint = Libera sus pestañas para otros agentes, y las deja abiertas
connected = Conectado
no-client-is-running = No hay ningún cliente en marcha
off = Desactivado
local-client-hint = Ejecuta { $install } para configurar uno, o { $doctor } para buscar un fallo.
bridge-toggle = Dejar que los clientes MCP de este ordenador usen el navegador
bridge-toggle-hint = Se conectan mediante fsb mcp, y no necesitan servidor.
change-reports-toggle = Decir a los agentes qué ha cambiado cada acción
change-reports-hint = A menudo evita que un agente vuelva a leer la página.
uploads = Archivos subidos
uploads-empty = Ningún agente ha intentado subir un archivo.
uploads-detail = Los últimos archivos que los agentes intentaron dar a un sitio. No se guardan sus nombres ni sus rutas.
unknown-site = Sitio desconocido
limits = Límites

## remote-access.tsx

for-30-days = Durante 30 días
for-1-year = Durante 1 año
new-access = Nuevo acceso
new-access-detail = Dáselo ahora al cliente MCP del agente. El token se muestra una sola vez, y quien lo tenga puede actuar en tu nombre.
url = URL
authorization-header = Cabecera Authorization
client-configuration = Configuración del cliente
address-only-computer = Solo este ordenador puede abrir esta dirección.
address-only-network = Solo tu red puede abrir esta dirección.
needs-public-url = Un agente en la nube necesita un servidor con una { $setting } pública.
copy-configuration = Copiar configuración
access-name-placeholder = Agente de investigación
access-lifetime = Duración del acceso
only-these-sites = Solo estos sitios
access-sites-hint = Un sitio por línea, con sus subdominios. Déjalo vacío para todos los sitios salvo los que nunca compartes.
create-access = Crear acceso
access-foreign = No se creó en este navegador, así que sus llamadas se rechazan
access-only = Solo { $sites }
every-site = Todos los sitios
remote-access-detail = Un cliente MCP puede trabajar en este navegador desde cualquier lugar, a través de tu servidor. Se te pregunta cada vez antes de que toque un archivo local.
remote-access-stopped = No se está compartiendo, así que sus llamadas se rechazan hasta que lo reanudes en la ventana de la extensión.
agent-access = Acceso de agentes
last-used-time = Último uso { $time }

## capabilities.tsx

ready = Lista
pending = Pendiente
worked = Funcionó
you-approved-it = La aprobaste
not-approved = Sin aprobar
show-more = Mostrar { $count } más
recipes = Recetas
search-recipes = Buscar recetas
recipes-placeholder = ¿Qué quieres que se haga?
recipes-total =
    { $count ->
        [one] { $count } receta. Una receta está pendiente hasta que funciona en este navegador.
       *[other] { $count } recetas. Una receta está pendiente hasta que funciona en este navegador.
    }
remove = Quitar
audit-log = Registro de auditoría
audit-empty = Ningún agente ha llamado a una receta.
audit-detail = Las últimas llamadas. Aquí no se guardan sus argumentos, direcciones ni respuestas.
method-on-origin = { $method } en { $origin }
capabilities-detail = Una receta permite a un agente llamar a la API de un sitio desde su pestaña, con tu sesión.
capabilities-empty = Aún no hay ninguna. Importa un archivo, aprende de una pestaña o busca un paquete.

## import.tsx

login-cookies = Cookies
login-csrf-cookie = Cookies, y un token CSRF de una cookie
login-csrf-page = Cookies, y un token CSRF de la página
login-csrf-request = Cookies, y un token CSRF de una petición
login-bearer = Un token bearer en el almacenamiento de la página
login-none = Sin autenticación
cookie-name = Nombre de la cookie
header-name = Nombre de la cabecera
css-selector = Selector CSS
path-to-ask = Ruta que consultar
field-of-its-answer = Campo de su respuesta
storage-key = Clave de almacenamiento
json-field = Campo, si el valor es JSON
openapi-summary =
    { $count ->
        [one] El documento tiene { $count } operación. Indica dónde se ejecutan y cómo te reconoce el sitio.
       *[other] El documento tiene { $count } operaciones. Indica dónde se ejecutan y cómo te reconoce el sitio.
    }
api-address = Dirección de la API
login = Autenticación
import = Importar
import-nothing = No se puede importar ninguna operación. { $reason }
imported-recipes =
    { $count ->
        [one] Se ha importado { $count } receta como { $id }.
       *[other] Se han importado { $count } recetas como { $id }.
    }
import-title = Importación
import-recipes-detail = Un documento OpenAPI 3 o Swagger 2 en JSON o YAML, un paquete firmado o tus propias recetas.
reading = Leyendo…
count-operations-left-out =
    { $count ->
        [one] { $count } operación omitida
       *[other] { $count } operaciones omitidas
    }
operations-left-out = Operaciones omitidas

## learn.tsx

learn-no-tab = Abre antes el sitio en otra pestaña.
tab = Pestaña
start-learning = Empezar a aprender
learn-sensitive = Este sitio puede guardar dinero, correo o datos de salud. Dejar que FSB lo escuche de todos modos.
learn-listening = Escuchando { $origin } hasta el { $time }. Ve a su pestaña y haz lo que un agente debería poder hacer.
learn-stopped = Ya no se escucha { $origin }.
requests-heard = Peticiones escuchadas
learn-review-hint = Un nombre puede parecer una palabra. Desmarca cualquier ruta que aún tenga algo personal.
learn-skipped =
    { $count ->
        [one] { $count } petición omitida, por un cuerpo o un token que una receta no puede reproducir.
       *[other] { $count } peticiones omitidas, por un cuerpo o un token que una receta no puede reproducir.
    }
keep-recipes =
    { $count ->
        [one] Conservar { $count } receta
       *[other] Conservar { $count } recetas
    }
stop-listening = Dejar de escuchar
discard = Descartar
learn-from-a-tab = Aprender de una pestaña
learn-detail = FSB escucha las peticiones que una página hace a su propio sitio. Guarda sus rutas y los nombres de sus campos, sin valores ni tokens.

## packs.tsx

own-signer = este navegador
pack-author = Quien creó { $name }
installed-recipes =
    { $count ->
        [one] Se ha instalado { $count } receta como { $id }.
       *[other] Se han instalado { $count } recetas como { $id }.
    }
pack-summary =
    { $count ->
        [one] { $name } tiene { $count } receta para { $origin }
       *[other] { $name } tiene { $count } recetas para { $origin }
    }
pack-requests = Peticiones del paquete
pack-trusted = Sus firmas son válidas, y confías en su clave: { $signer }.
pack-untrusted = Sus firmas son válidas, pero aún no confías en su clave. Sus recetas se ejecutarían con tu sesión, así que confirma con quien lo creó que esta clave es suya: { $key }
install = Instalar
trust-and-install = Confiar en la clave e instalar
count-recipes =
    { $count ->
        [one] { $count } receta
       *[other] { $count } recetas
    }
revision-number = Revisión { $revision }
installed = Instalado
review = Revisar
packs-on-the-hub = Paquetes del catálogo
published-by-you = Publicados por ti
published-packs = Paquetes publicados
withdraw = Retirar
trusted-keys = Claves de confianza
trusted-keys-detail = Una receta de un paquete solo se ejecuta mientras confíes en su clave. Su firma se comprueba en cada llamada.
trusted-keys-empty = Por ahora solo confías en la clave de este navegador.
public-key = Clave pública
whose-it-is = De quién es
trust = Confiar
own-key = Clave de este navegador

## sites.tsx

imported = Importadas
learned = Aprendidas
from-a-pack = De un paquete
allowed = Permitidas
ask-me-each-time = Preguntarme cada vez
share-all = Todas ({ $count })
share-ready = Las que funcionaron ({ $ready })
recipes-to-share = Recetas que compartir
download-pack = Descargar paquete
publish = Publicar
signing = Firmando…
published = Publicado.
pack-keeps-signatures = El paquete conserva las firmas de quien lo creó.
publish-pack-hint = Cualquiera puede leer un paquete del catálogo. Sustituye al que tenías para { $origin }.
ask-only-before-deleting = Preguntar solo antes de borrar
sensitive = Sensible
origin-denied = Este sitio guarda contraseñas o cuentas, así que nunca se llama a su API.
calls = Llamadas
writes = Escrituras
recipes-ready = listas: { $ready }
sites-and-consent = Sitios y consentimiento

## history.tsx

from-another-browser = de otro navegador
sessions = Sesiones
search-sessions = Buscar sesiones
sessions-placeholder = Busca por tarea, sitio o agente
export-all = Exportar todo
delete-all = Eliminar todo
sessions-no-match = Ninguna sesión coincide con «{ $query }».
show-all = Mostrar las { $count }
sessions-empty = Aún no hay sesiones. Da una tarea al piloto automático, o conecta un cliente MCP.
sessions-kept = Se guardan las últimas { $max }, sin las contraseñas ni los números de tarjeta que se escribieron.
log = Registro
only-warnings-and-errors = Solo avisos y errores
log-no-problems =
    { $count ->
        [one] Ninguno en la última { $count } línea.
       *[other] Ninguno en las últimas { $count } líneas.
    }

## session-view.tsx

went-quiet = Sin actividad
runs = Se ejecuta
asks-first = Pregunta antes
stops-here = Se detiene aquí
left-out = Omitido
step-unchanged = sin cambios
step-failed = error
and-more = { $names } y { $count } más
price-unknown = precio desconocido
session-usage = { $input } tokens de entrada, { $output } de salida, { $cost }
tab-number = Pestaña { $number }
all-sessions = ← Todas las sesiones
replay-button = Repetir…
export = Exportar
session-deleted = Esta sesión se ha eliminado.
agent-in-another-browser = { $agent }, en otro navegador
started = Inicio
took = Duración
sites = Sitios
model = Modelo
usage = Uso
steps = Pasos
no-step-yet = Aún no hay ningún paso.
it-took-no-step = No dio ningún paso.
steps-dropped = La sesión estaba llena, así que no se guardaron { $count } más.
replay-title = ¿Repetir estos pasos?
replay-detail = Se ejecutan en pestañas nuevas, con tus sesiones y sin modelo. Todo lo que pagaron, enviaron o borraron se hace de nuevo. La repetición se detiene si duda de un elemento.
replay-synced-warning = Esta sesión llegó por sincronización, así que este navegador no responde por ella. Lee cada paso antes de aprobar.
steps-to-replay = Pasos que repetir
opens-url = Abre { $url }
not-reached = No se alcanza
replay-empty = Esta sesión no tiene ningún paso que se pueda repetir.
approve-and-replay = Aprobar y repetir
manifest-hash = Manifiesto { $hash }

## options.tsx

agents = Agentes
memory = Memoria
vault = Caja fuerte
capabilities = Capacidades
site-maps = Mapas de sitios
sync = Sincronización
section-failed = Esta sección no se puede mostrar: { $error }
sections = Secciones

## overview.tsx

to-do = Por hacer
choose-a-model = Elige un modelo
checklist-model-hint = El piloto automático usa el proveedor que elijas, en la nube o en este ordenador.
open-settings = Abrir Ajustes
checklist-pair-hint = Mira este navegador desde otro dispositivo, y dale tareas desde allí.
get-a-code = Obtener un código
connect-an-mcp-client = Conecta un cliente MCP
checklist-client-hint = Ejecuta «fsb mcp install --all» para los clientes de este ordenador, o crea un acceso desde la nube.
open-agents = Abrir Agentes
complete-a-first-task = Completa una primera tarea
checklist-task-hint = Abre una página y di lo que quieres en el panel lateral o en la ventana de la extensión.
checklist-progress = { $done } de { $total } completados
new-here = ¿Empiezas ahora? Sigue { $link }
the-checklist = la lista de pasos
getting-started = Primeros pasos
checklist-summary = { $progress }. Omite los que no necesites.
diagnostics = Diagnóstico
diagnostics-detail = Un archivo para adjuntar a un informe de error: versiones, límites, estado de las conexiones y cómo terminaron las últimas sesiones. No contiene claves, direcciones, nombres de dispositivos, tareas ni texto de páginas.
export-diagnostics = Exportar diagnóstico

## usage.tsx

last-7-days = Últimos 7 días
last-30-days = Últimos 30 días
last-90-days = Últimos 90 días
last-365-days = Últimos 365 días
at-least-cost = Al menos { $cost }
others = Otros
day = Día
requests = Peticiones
tokens-in = Tokens de entrada
tokens-out = Tokens de salida
cost = Coste
tokens = Tokens
period = Periodo
usage-empty = No se ha usado ningún modelo en este periodo. Los tokens y el coste aparecen tras una tarea.
tokens-a-day = Tokens por día
us-dollars-a-day = Dólares estadounidenses por día
usage-unpriced = { $count } tokens no tienen precio conocido. Puedes indicar el precio de un modelo en { $link }.

## recordings.tsx

recordings-empty = Aún no hay grabaciones. Pulsa el icono de FSB y elige Grabar esta pestaña.

## entries.tsx

logins = Credenciales
logins-empty = No hay credenciales guardadas. Un agente puede rellenarlas en su sitio, sin conocer la contraseña.
site = Sitio
login-site-hint = Pega la dirección de la página de inicio de sesión. Solo se rellenan con este esquema, host y puerto.
user-name = Usuario
password = Contraseña
login-subdomains = Rellenar también en subdominios
login-subdomains-hint = Como www. Déjalo desactivado si otras personas pueden publicar páginas bajo este nombre.
cards = Tarjetas
cards-empty = No hay tarjetas guardadas. Apruebas cada uso, y ves qué tienda la recibe.
name-on-card = Titular
expiry = Caducidad
expiry-placeholder = MM/AA
keep-security-code = Guardar también el código de seguridad
keep-security-code-hint = Si no, lo escribes tú en cada pago.
security-code = Código de seguridad
saved-password = Contraseña guardada
saved-number = Número guardado
saved-security-code = Código de seguridad guardado
save-changes = Guardar cambios
hide = Ocultar
reveal = Mostrar
edit = Editar
add-a-login = Añadir credenciales
add-a-card = Añadir una tarjeta
save-login = Guardar credenciales
save-card = Guardar tarjeta

## vault.tsx

passphrase-missing = Escribe la frase de contraseña.
passphrases-differ = Las dos frases no coinciden.
new-passphrase = Nueva frase de contraseña
new-passphrase-hint = Al menos { $min } caracteres. Nadie puede recuperarla por ti.
repeat-it = Repítela
count-minutes =
    { $count ->
        [one] { $count } minuto
       *[other] { $count } minutos
    }
count-hours =
    { $count ->
        [one] { $count } hora
       *[other] { $count } horas
    }
vault-new-title = Configura tu caja fuerte
vault-new-detail = Guarda aquí credenciales y tarjetas para que los agentes las rellenen. Se cifran con tu frase de contraseña, se quedan en este navegador y nunca se sincronizan.
create-vault = Crear caja fuerte
vault-locked-title = La caja fuerte está bloqueada
vault-locked-detail = Los agentes no pueden listar ni rellenar nada hasta que la desbloquees.
unlock = Desbloquear
passphrase = Frase de contraseña
vault-unlocked-title = La caja fuerte está desbloqueada
vault-idle-time = Bloquear si no se usa en
lock-now = Bloquear ahora
vault-locks-on-close = También se bloquea al cerrar el navegador.
passphrase-changed = Se ha cambiado la frase de contraseña.
change-passphrase = Cambiar la frase
save-passphrase = Guardar la frase
current-passphrase = Frase de contraseña actual
erase-vault-detail = Al borrarla se eliminan todas las credenciales y tarjetas guardadas, y puedes elegir otra frase de contraseña.
erase-vault = Borrar la caja fuerte
forgot-passphrase = ¿Has olvidado la frase?
vault-damaged =
    { $count ->
        [one] { $count } registro dañado no se puede descifrar.
       *[other] { $count } registros dañados no se pueden descifrar.
    }
start-over = Empezar de nuevo
