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

remote-access-plain = El MCP remoto no va cifrado de extremo a extremo: el servidor puede leer las llamadas y los resultados de estos agentes.
remote-access-refused = El MCP remoto no va cifrado de extremo a extremo, así que se rechazan todas las llamadas mientras «Solo dispositivos verificados y cifrados» esté activado en los ajustes.
access-refused = Rechazado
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
remote-access-detail = Un cliente MCP puede trabajar en este navegador desde cualquier lugar, a través de tu servidor. Puede leer lo que descargan sus pestañas. Se te pregunta cada vez antes de que suba un archivo de tu disco.
remote-access-stopped = No se está compartiendo, así que sus llamadas se rechazan hasta que lo reanudes en la ventana de la extensión.
agent-access = Acceso de agentes
edit-name = Editar { $name }
token-form-title = Para un cliente que usa un token

## connect-client.tsx

connect-a-client = Conectar un cliente
connect-a-client-hint = Para ChatGPT, Claude y otros clientes que inician sesión con OAuth.
consent-url-step = 1. Añade esta URL al cliente, como conector o servidor MCP
consent-code-step = 2. El cliente abre una página en { $host }. Escribe allí este código
consent-code-hint = Sirve una vez, durante { $time }. No lo escribas en otro sitio ni se lo des a nadie.
copy-code = Copiar el código
consent-waiting = Esperando al cliente
consent-title = Un cliente pide usar este navegador
consent-host = El acceso va a
consent-local = un programa del dispositivo donde se escribió el código
consent-client = Dice llamarse
consent-unchecked = sin verificar
consent-warning = Actuará en tu nombre, con tus sesiones. Permítelo solo si tú empezaste esto en ese cliente y escribiste el código.
allow = Permitir
deny-client = Denegar
consent-allowed = Permitido. Para terminar, vuelve a la página donde escribiste el código.
consent-denied = Denegado. El cliente no tiene acceso.
consent-expired = El código o su solicitud han terminado. Conecta de nuevo para obtener otro código.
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
capabilities-empty = Aún no hay ninguna. Cuando un agente encuentre la API que publica un sitio, se te preguntará. También puedes importar un archivo, aprender de una pestaña o buscar un paquete.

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

## offers.tsx

offers-title = API que encontraron los agentes
offers-detail = Estos sitios publican su API. Si apruebas una, los agentes podrán llamarla con tu sesión, según los ajustes de ese sitio. Si cambia, se te vuelve a preguntar.
offer-of = API de { $origin }
offer-requests = Peticiones de { $origin }
offer-changed = Nueva o cambiada
offer-approve =
    { $count ->
        [one] Aprobar 1 petición
       *[other] Aprobar { $count } peticiones
    }
offer-refuse = Rechazar
offers-refused = API rechazadas
offer-was-refused = Rechazada. Los agentes ya no buscan su API.
offer-again = Permitir que se ofrezca de nuevo

## sites.tsx

published-by-site = Publicadas por el sitio
api-token = Token de API
token = Token
api-token-detail = Para una API que no acepta la sesión de tu navegador. Crea el token en el sitio. Se guarda cifrado en este navegador, solo se envía a { $origin } y no se muestra a los agentes.
has-api-token = Tiene un token
may-need-api-token = Puede necesitar un token
remove-api-token = Quitar token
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
step-approved = aprobado
step-refused = rechazado
step-unanswered = sin respuesta
session-message = Mensaje durante la ejecución
session-message-unread = sin leer
steps-deleted =
    { $count ->
        [one] Su primer paso se eliminó mientras se ejecutaba.
       *[other] Sus primeros { $count } pasos se eliminaron mientras se ejecutaba.
    }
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

## app-offer.tsx

app-offer = Este sitio parece usar una aplicación
app-offer-hint = Un mapa de la aplicación sirve para todas las instalaciones con la marca «{ $mark }». Abarca { $root }, y tiene su propia revisión. Esta omite la dirección, pero los títulos y las páginas aún pueden nombrar esta instalación.
map-the-app = Mapear la aplicación

## map-review.tsx

other-reviews = Esperan tu revisión
waiting-reviews = Revisiones pendientes
opened-time = Abierta { $time }
map-graph-hint = Las páginas grises tienen enlaces, pero no se visitaron.
map-graph = Páginas y enlaces entre ellas
line-left-out = «{ $text }» queda fuera. Márcalo arriba para incluirlo.
review-title = Revisa el mapa de { $domain }
review-changed-elsewhere = Esta revisión se editó en otra pestaña, y ahora muestra esos cambios. Revísala y vuelve a guardar.
review-replaces = Al guardar se sustituye tu mapa de este sitio.
description = Descripción
category = Categoría
map-workflows = Flujos, uno por línea
map-tips = Consejos, uno por línea
hub-handle = Tu alias en el catálogo
erase-on-publish = Borrar las revisiones anteriores al publicar
erase-on-publish-hint = Si no, cualquiera podrá seguir leyéndolas. Las copias ya instaladas o descargadas se quedan en ambos casos.
map-as-file = El mapa como archivo
publish-notice =
    { $count ->
        [one] Al publicar, cualquiera verá el dominio, tu alias, las cifras y fechas del mapa y { $count } texto que incluye esta revisión.
       *[other] Al publicar, cualquiera verá el dominio, tu alias, las cifras y fechas del mapa y { $count } textos que incluye esta revisión.
    }
publish-private-count =
    { $count ->
        [one] Has marcado { $count } que podría ser privado.
       *[other] Has marcado { $count } que podrían ser privados.
    }
keep-without-publishing = Guardar sin publicar
review-note = Abajo están todos los textos del mapa. Desmarca uno para quitarlo de todas partes.
review-note-uncompared = Abajo están todos los textos del mapa. No se han comparado con el sitio sin sesión iniciada, así que busca nombres.
review-note-installed = Esta es tu copia de un mapa del catálogo. Guardarla solo cambia esa copia.
published-unknown = FSB no ha podido preguntar al catálogo qué has publicado: { $error }
published-loading = Preguntando al catálogo qué has publicado…
published-none = No has publicado ningún mapa de este sitio.
published-hidden = El operador ha ocultado tu mapa publicado de este sitio.
map-is-public =
    { $count ->
        [0] La { $link } de tu mapa es pública ahora.
        [one] La { $link } de tu mapa es pública ahora, con { $count } revisión anterior.
       *[other] La { $link } de tu mapa es pública ahora, con { $count } revisiones anteriores.
    }
published-extra =
    { $count ->
        [one] Tiene { $count } texto que esta revisión deja fuera.
       *[other] Tiene { $count } textos que esta revisión deja fuera.
    }
published-until = Eso solo cambia cuando publicas o retiras.

## map-upload.tsx

upload-a-map-file = Subir un archivo de mapa
file-holds-maps = El archivo contiene { $count } mapas. Elige uno para revisarlo.
maps-in-the-file = Mapas del archivo
count-pages =
    { $count ->
        [one] { $count } página
       *[other] { $count } páginas
    }

## maps.tsx

pages-visited = Páginas visitadas
crawl-progress = Página { $number } de { $total } encontradas hasta ahora: { $path }
in-this-browser = En este navegador
maps-empty = Aún no hay mapas. Abre un sitio, pulsa el icono de FSB y elige Mapear este sitio, o instala uno del catálogo.
maps-in-this-browser = Mapas de este navegador
check-hint = Comprobar abre las páginas de un mapa en una pestaña en segundo plano, con tus sesiones. Si es un mapa del catálogo sin cambios, informa de cuántos selectores coinciden, pero solo si llegó a las páginas.
on-the-hub = En el catálogo
published-maps = Mapas publicados
not-checked-yet = aún sin comprobar
selectors-match = coincide el { $percent } % de los selectores
hidden-by-the-operator = Oculto por el operador
stale = Desactualizado
earlier-revisions-erased = Revisiones anteriores borradas
erase-earlier-revisions = Borrar revisiones anteriores
report-reason = Qué le pasa
report-reason-placeholder = ¿Qué le pasa?
send = Enviar
reported = Denunciado
report = Denunciar

## saved-map.tsx

map-from-hub = Del catálogo, revisión { $revision }
yours = Tuyo
app-map-name = { $name } (aplicación)
edited-by-you = editado por ti
check-result = { $matched } de { $total } selectores coincidieron { $time }
pages-not-reached =
    { $count ->
        [one] { $count } página no alcanzada
       *[other] { $count } páginas no alcanzadas
    }
check-address = Dirección en la que comprobar { $domain }
check-address-placeholder = La dirección del sitio
check = Comprobar
edit = Editar

## string-list.tsx

field-pages = páginas
field-menu = menú
field-links = enlaces
field-selectors = selectores
field-elements = elementos
field-purposes = propósitos
find-text = Busca un nombre u otro texto
find-text-hint = Al quitarlo se quitan también todos los textos que lo mencionan, ahora y cuando vuelvas a mapear el sitio.
remove-everywhere = Quitar de todas partes
removed-everywhere = Quitado de todas partes:
stop-removing-word = Dejar de quitar { $word }
find-text-none = Nada del mapa tiene ese texto.
looks-personal = Parece personal
looks-personal-hint = Parecen tu nombre o tu usuario, un correo, un número de cuenta, un saludo o una sesión. Quedan fuera salvo que los marques.
signed-in-only = No se ve sin iniciar sesión
signed-in-only-hint = FSB solo los ha visto con tus sesiones. Quedan fuera salvo que los marques.
tick-all = Marcar todo
pages = Páginas
other-text = Otros textos
strings-included = incluidos: { $included } de { $count }
left-out-with-parent = Queda fuera con la página o la entrada a la que pertenece
in-fields = En { $fields }
show-more-strings = Mostrar más de los otros { $count }

## memory.tsx

fact = Dato
procedure = Procedimiento
all-types = Todos los tipos
edit-memory = Editar el recuerdo
new-memory = Nuevo recuerdo
what-to-remember = Qué recordar
memory-text-hint = Los agentes lo encuentran por sus palabras. Guarda las contraseñas en la caja fuerte, no aquí.
memory-deleted-meanwhile = Este recuerdo se eliminó mientras lo editabas. Al guardar se recupera.
site = Sitio
type = Tipo
save = Guardar
own-memory = Tuyo
memory-is-note = Seguir como instrucción mía
memory-is-note-hint = El piloto automático la recibe en cada tarea en su sitio. Cada sitio admite { $max } caracteres de instrucciones. Márcalo solo si confías en el texto.
memory-note = Instrucción
memory-note-unconfirmed = Llegó por sincronización: no se sigue hasta que la aceptes o la guardes
memory-note-overflow = No se sigue: las instrucciones del sitio superan los { $max } caracteres
memories-imported-notes = Las instrucciones importadas no se siguen hasta que edites cada una y marques «Seguir como instrucción mía».
memory-worked =
    { $count ->
        [one] Funcionó { $successes } de { $count } vez
       *[other] Funcionó { $successes } de { $count } veces
    }
memory-used =
    { $count ->
        [one] Usado { $count } vez
       *[other] Usado { $count } veces
    }
view = Ver
memory-graph-hint-with-map = Elige un punto para leerlo. Los grises son páginas del mapa del sitio.
memory-graph-hint = Elige un punto para leerlo.
memory-graph = Lo que se sabe de { $site }
memory-graph-title = Grafo de { $site }
memories = Recuerdos
search-memories = Buscar recuerdos
memories-placeholder = Busca, en cualquier idioma
show-site = Mostrar sitio
all-sites = Todos los sitios
show-type = Mostrar tipo
no-memory-matches = Ningún recuerdo coincide.
memories-shown = { $shown } de { $total }.
memory-choose-site = Elige un sitio para ver su grafo.
memories-imported = Importados: { $imported } de { $total }.
memories-already-here = El resto ya estaba aquí.
memories-shortened = Hubo que acortar { $count } a { $max } caracteres.
memory-file-has-maps =
    { $count ->
        [one] El archivo también contiene { $count } mapa de sitios: súbelo también en Mapas de sitios.
       *[other] El archivo también contiene { $count } mapas de sitios: súbelo también en Mapas de sitios.
    }
remembering = Recordar
learn-from-runs = Aprender de las tareas
learn-from-runs-hint = Guarda qué se pidió, cómo terminó y los pasos y selectores que funcionaron. El piloto automático envía a tu modelo los recuerdos que coinciden.
memories-empty = Aún no hay recuerdos. Da una tarea al piloto automático, o añade una nota para él.
memories-total = { $count } de { $max } recuerdos, { $size }. Los que escribes o editas se quedan hasta que los elimines.
add-a-memory = Añadir un recuerdo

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

## provider-form.tsx

prices-invalid = Indica ambos precios como números, como 2.50 y 10, o deja ambos vacíos.
endpoint-url = URL del servicio
endpoint-default-hint = Déjala vacía para usar la dirección habitual.
endpoint-custom-hint = La base de una API con chat completions.
api-key = Clave de API
api-key-hint = Se queda en este navegador, y no se vuelve a mostrar.
api-key-optional-hint = Opcional. Se queda en este navegador, y no se vuelve a mostrar.
api-key-stored = Hay una clave guardada. Escribe para sustituirla.
models-offered =
    { $count ->
        [one] Elige entre { $count } modelo disponible, o escribe cualquier nombre.
       *[other] Elige entre { $count } modelos disponibles, o escribe cualquier nombre.
    }
api-key-withheld = La clave guardada es para { $origin } y no se envía a este servicio. Si este necesita una clave, escríbela.
api-key-unbound = La clave se guardó sin un servicio y no se envía. Vuelve a escribirla junto con su URL.
model-list-hint = Selecciona este campo para ver los modelos del proveedor, o escribe cualquier nombre.
model-not-listed = El proveedor no ofrece este nombre. Puede ser un alias o estar retirado.
model-proposed = Si lo dejas vacío, se usa { $model }.
model-price-unknown = No se conoce el precio de este modelo. Salvo que el proveedor indique cada coste, el límite de coste solo funciona si rellenas Precios.
test-hint = La prueba pide al modelo que llame a una herramienta y lea su resultado, en dos solicitudes.
test-passed = { $model } llamó a una herramienta y respondió a su resultado.
test-cost = La prueba costó { $cost }.
test-cost-unknown = No se conoce el coste de la prueba.
model-any-hint = Escribe cualquier nombre.
prices = Precios
prices-hint = Dólares estadounidenses por millón de tokens, para este modelo en este servicio. Déjalos vacíos para usar el precio de lista.
price-of-input = Precio de entrada
price-of-output = Precio de salida
testing = Probando…
test = Probar
remove-key = Quitar la clave
answered-in = Respondió en { $ms } ms
provider = Proveedor
provider-hint = Recibe tus tareas y el texto de las páginas en las que trabajan.
custom-provider = Servicio compatible con OpenAI

## settings-form.tsx

only-verified = Solo dispositivos verificados y cifrados
only-verified-hint = Rechaza los visores del FSB original, los agentes remotos, los dispositivos y enlaces antiguos, y un dispositivo que escribió un código hasta que confirmes su número.
would-refuse-names = Rechazaría a: { $names }.
will-refuse-names = Cuando guardes, rechazará a: { $names }.
refuses-names = Ahora rechaza a: { $names }.
connection = Conexión
server-url = URL del servidor
server-url-hint = No se le envía nada hasta que vincules, uses el catálogo o actives algo. Cada servidor tiene sus propios dispositivos vinculados.
browser-name = Nombre del navegador
browser-name-hint = Cómo llaman a este los paneles y tus otros navegadores.
browser-name-placeholder = Portátil del trabajo
invite-code = Código de invitación
invite-code-hint = Solo para un servidor que admite navegadores por invitación. Te lo da su operador.
task-limits = Límites de una tarea
turns = Turnos
turns-hint = Cuántas veces puede preguntar una tarea qué hacer a continuación.
minutes = Minutos
minutes-hint = El tiempo que pasa esperándote no cuenta.
max-cost = Coste en dólares estadounidenses
max-cost-hint = Una tarea termina cuando ha costado esto.
confirm-risky = Preguntar antes de pasos arriesgados
confirm-risky-hint = El piloto automático espera tu aprobación antes de pagar, enviar o borrar.
fewer-tools = Ofrecer menos herramientas
fewer-tools-hint = Los modelos locales pequeños eligen mejor en una lista corta.
privacy = Privacidad
never-share = No compartir nunca estos sitios
never-share-hint = Un sitio por línea, con sus subdominios. Quien mira no recibe la página, ni su título, ni su dirección.
mask-selectors = Ocultar el texto de
mask-selectors-hint = Un selector CSS por línea. Las contraseñas, los campos de tarjeta y los códigos de un solo uso siempre se ocultan.
block-selectors = Bloquear elementos
block-selectors-hint = Un selector CSS por línea. Quien mira recibe un recuadro vacío del mismo tamaño.
recording-days = Días que se guardan las grabaciones
recording-days-hint = Las más antiguas se eliminan, aquí y en el servidor. Un cambio se aplica a las que ya tienes.
fetch-hub-maps = Dejar que los agentes obtengan mapas del catálogo
fetch-hub-maps-hint = Si un sitio no tiene mapa aquí, se comunica al servidor su dominio y qué aplicación usa, salvo en los sitios que nunca compartes. Estos mapas los escriben desconocidos. Esta opción no se sincroniza.
saved = Guardado
unsaved-changes = Tus cambios aún no se aplican.

## settings.tsx

devices-empty = Ningún dispositivo tiene acceso. Para añadir uno, pulsa el icono de FSB en la barra de herramientas.
revoke-all = Revocar todos
device-key = Clave del dispositivo
device-key-detail = Este navegador se identifica ante el servidor con una clave secreta. Cámbiala si este perfil puede haberse copiado. Los dispositivos vinculados conservan su acceso.
rotate-key = Cambiar la clave
key-rotated = Se ha sustituido la clave. La anterior ya no funciona.
another-account = Otra cuenta
another-account-detail = Este navegador se registró de nuevo cuando el servidor no lo conocía, y ahora el servidor tiene ambas cuentas. Cada una tiene sus dispositivos y sus datos sincronizados. Lo que sincronizas va a la que está en uso, y puedes volver a la otra.
switch-account = Cambiar de cuenta
account-switched = Este navegador usa ahora la otra cuenta.

## webhook-card.tsx

webhook-detail = Para que un móvil vinculado suene cuando un agente te necesite o termine su tarea, toca la campana de su panel. También puedes enviar cada notificación a un webhook, como un tema de ntfy.
webhook-address = Dirección del webhook
webhook-hint = Ese servicio puede leer cada notificación, igual que quien adivine un tema de ntfy. Elige uno largo y aleatorio.
add-webhook = Añadir webhook
webhook-secret = El resto de la dirección es secreto, y no se muestra.
test-webhook = Probar el webhook
remove-webhook = Quitar el webhook
webhook-accepted = El webhook aceptó la última el { $time }.

## conflicts-card.tsx

value = Valor
listed = En la lista
conflict-same = Ambos lados son ya iguales.
conflict-deleted-here = Lo eliminaste, y se cambió en otro lugar.
conflict-deleted-elsewhere = Lo cambiaste, y se eliminó en otro lugar.
nothing = Nada
not-listed = Fuera de la lista
the-default = El predeterminado
field = Campo
in-effect = En vigor
more-differences =
    { $count ->
        [one] Y { $count } diferencia más.
       *[other] Y { $count } diferencias más.
    }
conflicts = Conflictos
conflicts-detail = Cambiaron aquí y en otro lugar, o difieren de una copia de seguridad a la que volvió el servidor. Rige la versión del servidor, y la tuya se conserva hasta que decidas.
use-mine = Usar la mía
drop-mine = Descartar la mía

## held-card.tsx

held-lines = Quitado de tus listas de privacidad
held-lines-detail = Otro navegador, o el servidor, quitó estas líneas. Aquí siguen vigentes hasta que decidas. La que conserves vuelve a tus otros navegadores.
held-line-accept = Quitar aquí también
held-line-keep = Conservar
held-lines-accept-all = Quitar todas
held-lines-keep-all = Conservar todas
held-notes = Instrucciones nuevas para el piloto automático
held-notes-detail = Llegaron o cambiaron por sincronización, así que pudo escribirlas el servidor. El piloto automático solo sigue una en este navegador cuando la aceptas.
held-note-accept = Seguir
held-note-decline = No seguir
held-notes-decline-all = No seguir ninguna

## recovery-card.tsx

recovery-file-title = Código de recuperación de FSB para { $server }
recovery-file-hint = Escríbelo en Sincronización, en la página de opciones de la extensión.
recovery-code-warning = Guárdalo fuera de este navegador, por ejemplo en un gestor de contraseñas. Se muestra una sola vez, y quien lo tenga puede hacerse con tu cuenta.
your-recovery-code = Tu código de recuperación
recovery = Recuperación
recovery-detail = Tu cuenta no tiene contraseña. Si pierdes todos sus navegadores, solo un código de recuperación te devuelve tu alias, tus mapas publicados y tus datos sincronizados.
has-recovery-code = Esta cuenta tiene un código de recuperación
replace-recovery-code = Sustituirlo
replace-code-question = ¿Sustituirlo y anular el anterior?
make-recovery-code = Crear un código de recuperación
lost-account-code = Código de recuperación de una cuenta perdida
recover = Recuperar
account-recovered = Este navegador ya está en esa cuenta. Activa arriba qué sincronizar, y quita el navegador perdido de tus navegadores.

## sync.tsx

sync-settings-hint = Las listas de privacidad, y cuánto se guardan las grabaciones.
sync-maps-hint = Tus mapas y los instalados. Esto no los publica.
sync-recordings-hint = Todo lo que mostraban las páginas grabadas. Los paneles podrán reproducirlas, si lo permites abajo.
task-history = Historial de tareas
sync-history-hint = Tareas, pasos y resultados de los agentes, sin secretos. Los sitios que nunca compartes se quedan aquí.
sync-memory-hint = Lo que ha aprendido el piloto automático y lo que escribiste. Los sitios que nunca compartes se quedan aquí.
what-to-sync = Qué sincronizar
sync-detail = Se guarda sin cifrar en { $server }. Al desactivar un tipo, se queda lo que ya está allí. Las claves de proveedores y la caja fuerte nunca se sincronizan.
sync-now = Sincronizar ahora
synced-time = Sincronizado { $time }
your-browsers = Tus navegadores
this-browser = Este navegador
browser-registered = Registrado el { $time }
leave = Salir
really-leave = ¿Salir de verdad?
really-remove = ¿Quitar de verdad?
browsers-joined = Estos navegadores ya comparten una cuenta. Cada uno sincroniza solo lo que actives en él.
browsers-same-name = Para distinguirlos, pon a cada navegador un nombre en sus propios Ajustes.
quota-used = { $used } de { $quota } en uso, por los datos sincronizados y por los mapas y paquetes que has publicado.
join-code-hint = Escríbelo en Sincronización de tu otro navegador, antes de que pasen { $time }. Ese navegador podrá leer y eliminar todos los datos sincronizados y gestionar tus mapas.
join-code = Código de tu otro navegador
join = Unirse
join-warning = Escribe solo un código que hayas creado tú: lo que sincroniza este navegador llega a quien lo creó.
data-access-title = Dispositivos que pueden leer los datos sincronizados
data-access-hint = Uno que pueda controlar este navegador también podrá eliminar grabaciones.
usage-figures = Cifras de uso
telemetry-toggle = Contar esta instalación en las cifras públicas
telemetry-hint = Se envía cada 5 minutos. El servidor anota tu país, y no guarda ninguna dirección.
telemetry-preview = Qué se envía exactamente
telemetry-erase = Detener y borrar lo enviado
your-account = Tu cuenta
delete-account-detail = Al eliminarla se borran del servidor la clave de cada navegador, los dispositivos vinculados, los mapas publicados y los datos sincronizados. Lo que hay en este navegador se queda.
export-everything = Exportar todos los datos
delete-account = Eliminar la cuenta

## entries.tsx

logins = Credenciales
logins-empty = No hay credenciales guardadas. Un agente puede rellenarlas en su sitio, sin conocer la contraseña.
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
