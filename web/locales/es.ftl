# The same messages as en.ftl, translated by a model. Labels match those in web/i18n and extension/i18n.

skip = Saltar al contenido
nav-site = Sitio
nav-more = Más
nav-try = Pruébalo
nav-agents = Agentes
nav-sitemaps = Mapas
nav-stats = Cifras
nav-about = Acerca de
nav-dashboard = Panel
open-dashboard = Abrir el panel
go-home = Ir al inicio
footer = Esta es una implementación independiente de FSB, con licencia MIT. Habla los protocolos del FSB original y de PhantomStream, y no está afiliada a ninguno de los dos.
graph-hint = Elige un punto para ver qué es. Arrástralo para moverlo.

lost-name = Página no encontrada
lost-title = Aquí no hay ninguna página.
lost-lead = Revisa la dirección. Si tienes un código de vinculación, escríbelo en el panel.
failed-name = Error
failed-title = No ha funcionado.

authorize-name = Conectar un cliente
authorize-title = Un cliente pide usar tu navegador
authorize-host = El acceso va a
authorize-local = un programa de este dispositivo
authorize-client = Dice llamarse
authorize-unchecked = sin verificar
authorize-noscript = Esta página necesita JavaScript.
authorize-step-1 = En los ajustes de la extensión FSB, abre <b>Agentes</b> y pulsa <b>Conectar un cliente</b>.
authorize-step-2 = Escribe aquí su código. Después elige los sitios en la extensión, y permite o deniega.
authorize-code = Código de la extensión
authorize-continue = Continuar
authorize-cancel = Cancelar
authorize-error-wrong = Ese código no es correcto. Tiene 8 letras, como BCDF-GHJK.
authorize-error-spent = Ese código ya se usó o ha caducado. Pide uno nuevo en la extensión.
authorize-error-kind = Ese código es para un panel o para sincronizar. Pide uno en <b>Agentes</b>.
authorize-error-limited = Demasiados intentos. Espera unos minutos y vuelve a intentarlo.
authorize-error-ended = La solicitud ha terminado. Para intentarlo de nuevo, pide otro código en la extensión.
authorize-error-unreachable = No se puede contactar con el servidor. Comprueba tu conexión y vuelve a intentarlo.
authorize-error-failed = No ha funcionado. Recarga esta página o vuelve a conectar desde el cliente.
authorize-pending = Esperando tu respuesta
authorize-pending-detail = Vuelve a los ajustes de la extensión y permite o deniega la solicitud. Deja abierta esta página: después volverá al cliente.
authorize-retrying = El servidor no responde. Esta página sigue intentándolo.
authorize-restart = Escribir otro código
authorize-allowed = Permitido
authorize-denied = Denegado
authorize-return = Volver al cliente
authorize-refused = Este cliente no puede conectarse
authorize-unknown-client = Este servidor no conoce al cliente, o su registro ha caducado. Quita FSB del cliente y vuelve a añadirlo.
authorize-unknown-redirect = El enlace enviaría el acceso a una dirección que el cliente no registró. Si alguien te lo ha enviado, no te fíes.
authorize-invalid = La solicitud del cliente no es válida. No se ha compartido nada.
authorize-report = Volver a

dashboard-name = Panel · FSB
dashboard-noscript = El panel necesita JavaScript.
embed-name = Navegador compartido · FSB
embed-noscript = El espejo necesita JavaScript.
sample-name = Panadería de muestra
sample-noscript = La muestra necesita JavaScript.

try-name = Prueba FSB
try-title = Usa la página. Mira el espejo.
try-lead = La muestra se captura con el mismo código que en la extensión y pasa por el repetidor de este servidor.
try-noscript = La demostración necesita JavaScript.

home-name = FSB: un agente trabaja en tu navegador mientras miras desde el móvil
home-title = Un agente trabaja en tu navegador. Tú miras desde el móvil.
home-lead = Con FSB, un agente de IA usa el Chrome en el que ya has iniciado sesión. Sigue cada paso en directo desde el móvil, responde a sus preguntas e interviene cuando te necesite.
home-try = Pruébalo sin instalar nada
home-set-up = Configúralo
home-needs = La extensión necesita Chrome 125 o posterior en un ordenador. Al móvil le basta su navegador.
home-browser = Una pestaña en la que un agente rellena una reserva en un restaurante.
home-phone = Un móvil que muestra la misma página en directo, con el agente preguntando qué hora reservar.
home-steps = Tres pasos
home-download = Descargar la extensión
home-step-1 = <h3>Carga la extensión</h3><p>En el Chrome de tu ordenador, descárgala y descomprímela. Abre <code>chrome://extensions</code>, activa el modo de desarrollador, elige <b>Cargar descomprimida</b> y selecciona la carpeta. Ya apunta a este servidor.</p>
home-step-2 = <h3>Vincula</h3><p>Pulsa el icono de FSB en Chrome y luego <b>Vincular un panel</b>. Recibes un código y un QR, que sirven una vez y duran cinco minutos.</p>
home-step-3 = <h3>Mira</h3><p>En el otro dispositivo, escanea el QR, o abre <code>{ $server }/dashboard</code> y escribe el código. Si lo escribes, ambos muestran un número: si es el mismo, pulsa <b>Los números coinciden</b> en la extensión. El espejo sigue tu pestaña activa, o la de <a href="{ $site }/agents">un agente que conectes</a>.</p>
home-more = Qué hace
home-features =
    <div><dt>Interviene</dt><dd>Con tu permiso, quien mira puede hacer clic, escribir y navegar. Ves quién es y puedes cortarlo al instante.</dd></div>
    <div><dt><a href="{ $site }/agents">Agentes</a></dt><dd>Un cliente de IA trabaja en tu navegador mediante MCP mientras sigues sus pasos.</dd></div>
    <div><dt><a href="{ $site }/agents">Piloto automático</a></dt><dd>Escribe una tarea con tus palabras. La hace el modelo que elijas, y pregunta antes de pagar, enviar o borrar.</dd></div>
    <div><dt>Caja fuerte</dt><dd>Los agentes inician sesión con tus credenciales, solo en el sitio que corresponde y sin conocerlas.</dd></div>
    <div><dt>Grabaciones</dt><dd>Graba una pestaña y reprodúcela con texto nítido, barra de avance y sin tiempos muertos.</dd></div>
    <div><dt><a href="{ $site }/sitemaps">Mapas de sitios</a></dt><dd>Comparte cómo está organizado un sitio y comprueba si los mapas de otros siguen valiendo.</dd></div>
home-shared = Qué se comparte y cuándo
home-facts =
    <div><dt>La propia página</dt><dd>El espejo se reconstruye con los elementos y estilos de la página, así que el texto se ve nítido con cualquier zoom. Sus scripts no se ejecutan en el dispositivo que mira.</dd></div>
    <div><dt>Solo si alguien mira</dt><dd>Sin espectadores no se envía nada. El icono de la extensión indica si alguien mira, y su ventana dice quién.</dd></div>
    <div><dt>Los secretos se quedan</dt><dd>Contraseñas, tarjetas y códigos de un solo uso se ocultan antes de salir de la página. Puedes indicar sitios que nunca se comparten.</dd></div>
    <div><dt>Hasta que digas basta</dt><dd>Revoca un dispositivo y su conexión se cierra. La página pasa por este servidor cifrada de extremo a extremo, con <a href="{ $site }/privacy">estos límites</a>.</dd></div>

about-title = Acerca de
about-lead = Un servidor y una extensión de Chrome. El navegador hace el trabajo; el servidor lo transmite.
about-graph = Cómo encajan las piezas
part-tab = <dt>Tu pestaña</dt><dd>La página real, con tus sesiones. Es el único lugar donde se hace clic o se escribe.</dd>
part-extension = <dt>Extensión</dt><dd>Captura la pestaña, oculta los secretos y ejecuta lo que espectadores y agentes pueden hacer.</dd>
part-mcp = <dt>Cliente de IA</dt><dd>Usa las herramientas de la extensión por MCP, en tu ordenador o a través del repetidor.</dd>
part-relay = <dt>Repetidor</dt><dd>Comprueba quién puede entrar, transmite las tramas en orden y pone al día a quien llega tarde.</dd>
part-dashboard = <dt>Panel</dt><dd>Reconstruye la página en un marco sin scripts y devuelve tus clics y teclas.</dd>
part-stock = <dt>Clientes originales</dt><dd>Los visores y emisores del FSB original y de PhantomStream pueden entrar en las mismas salas.</dd>
part-hub = <dt>Mapas y sincronización</dt><dd>Mapas públicos, y lo que decidas mantener igual en tus navegadores.</dd>
part-database = <dt>Base de datos</dt><dd>{ $database } en este servidor. Guarda dispositivos y permisos, nunca la emisión en directo.</dd>
about-1-title = Elementos, no píxeles
about-1 = <p>Compartir pantalla envía imágenes. FSB envía los elementos de la página una vez y después solo lo que cambia. Una página quieta no envía nada, el texto es nítido en cualquier pantalla y una contraseña puede omitirse antes de salir de la pestaña.</p>
about-2-title = Monta el tuyo
about-2 = <p>El servidor es un único programa, <code>fsb</code>. Arranca sin configuración con SQLite y crece a varias máquinas con Postgres y Redis. Sus rutas están descritas en <a href="/api/openapi.json">un documento OpenAPI</a>.</p>

agents-title = Agentes
agents-lead = Deja que un cliente de IA use el navegador en el que ya has iniciado sesión, y mira lo que hace.
agents-1-title = En tu ordenador
agents-1 =
    <p>Necesitas <a href="{ $site }/#set-up">la extensión</a> y el programa <code>fsb</code>, el mismo que ejecuta este servidor. Se compila a partir del código fuente de FSB; si no lo tienes, pide una copia a <a href="{ $site }/support">quien gestiona este servidor</a>. Con Rust 1.95 y Node 20, ejecuta esto en la carpeta del código:</p>
    <pre><code>cargo install --locked --path .</code></pre>
    <p>Después añádelo a tus clientes MCP:</p>
    <pre><code>fsb mcp install --all
    fsb mcp doctor</code></pre>
    <p>Conoce Claude Code, Claude Desktop, Cursor, VS Code, Windsurf y Codex, entre otros. <code>fsb mcp setup</code> muestra qué pegar en los demás. Nada de esto pasa por el servidor.</p>
agents-2-title = Desde la nube
agents-2 =
    <p>Añade esta dirección a tu cliente, como conector personalizado o servidor MCP remoto:</p>
    <pre><code>{ $server }/mcp</code></pre>
    <p>El cliente abre una página de este servidor que pide un código. Para obtenerlo, abre <b>Agentes</b> en los ajustes de la extensión y pulsa <b>Conectar un cliente</b>. La extensión muestra entonces quién lo pide, y tú eliges los sitios y la duración.</p>
    <p>Si el cliente usa un token de portador, elige allí <b>Crear acceso</b>.</p>
    <p>La extensión indica cuándo está en uso, te pregunta antes de subir un archivo local y puede cambiar sus sitios o revocarlo.</p>
agents-3-title = Sin cliente: el piloto automático
agents-3 = <p>En los ajustes de la extensión, elige un proveedor y un modelo, alojado o en tu propio equipo. Luego escribe una tarea en la ventana de la extensión, el panel lateral o un panel con control. Tu clave se queda en el navegador, y las páginas que lee el modelo van de ahí directamente al proveedor.</p>
agents-4-title = Mira e interviene
agents-4 = <p>Un panel vinculado sigue la pestaña en la que trabaja el agente y muestra cada paso con su motivo. Un dispositivo con control puede pausar al agente, tomar el mando y devolverlo.</p>

phantom-stream-title = PhantomStream
phantom-stream-lead = La biblioteca de reflejo del DOM del FSB original. Este servidor funciona con ella en ambos sentidos.
phantom-stream-1-title = De quién es
phantom-stream-1 = <p>PhantomStream es <a href="https://github.com/fullselfbrowsing/PhantomStream">un proyecto de los autores del FSB original</a>. Este servidor no contiene nada de su código.</p>
phantom-stream-2-title = Cómo conectarse
phantom-stream-2 =
    <p>Apunta su transporte WebSocket a <code>/ws</code> en este servidor. Un emisor entra con una clave de dispositivo, y un visor con un permiso:</p>
    <pre><code>/ws?role=source&amp;room=CLAVE
    /ws?role=viewer&amp;room=PERMISO</code></pre>
    <p>Nuestro panel muestra sus emisiones, comprimidas o no, y su visor muestra las de nuestra extensión. No hay salas abiertas.</p>

lattice-title = Lattice
lattice-lead = Un SDK para entornos de capacidades en aplicaciones de IA. Es un proyecto de otro equipo.
lattice-1-title = Qué es
lattice-1 = <p>Según sus autores, una aplicación entrega a Lattice un trabajo con sus datos y límites, y recibe resultados tipados junto con un plan que puede examinarse. Consulta <a href="https://github.com/fullselfbrowsing/Lattice">su repositorio</a>.</p>
lattice-2-title = Y este servidor
lattice-2 = <p>Lattice es de los autores del FSB original. Este servidor y su extensión ni lo incluyen ni dependen de él.</p>

prometheus-title = Prometheus
prometheus-lead = El navegador que hay detrás del FSB original. Es un proyecto de otro equipo.
prometheus-1-title = Qué es
prometheus-1 = <p>Sus autores describen un navegador hecho para agentes, aún en desarrollo. Consulta <a href="https://github.com/fullselfbrowsing/Prometheus">su repositorio</a>. No es el sistema de monitorización del mismo nombre.</p>
prometheus-2-title = Y este servidor
prometheus-2 = <p>No lo necesitas. Nuestra extensión funciona en Chrome o Chromium 125 y posteriores, y no se ha probado en Prometheus.</p>

operator =
    { $named ->
        [yes] Este servidor lo gestiona: { $operator }
       *[no] Quien gestiona este servidor no ha dado datos de contacto. Pregunta a quien te dio su dirección.
    }

support-title = Ayuda
support-lead = Qué probar cuando algo no funciona.
support-1-title = El código no vale
support-1 = <p>Un código sirve una vez, durante cinco minutos y solo en el servidor que lo creó. Crea otro en la extensión y comprueba que su última línea indica <code>{ $server }</code>.</p>
support-2-title = El navegador está desconectado
support-2 = <p>Chrome debe estar abierto y con la extensión activada. Si Chrome la ha suspendido, vuelve en 30 segundos como mucho.</p>
support-3-title = Una pestaña no se ve
support-3 = <p>Chrome no deja entrar a las extensiones en sus propias páginas ni en su tienda. Tampoco se muestran las pestañas de incógnito ni los sitios que nunca compartes.</p>
support-4-title = Un agente no se conecta
support-4 = <p>Ejecuta <code>fsb mcp doctor</code>. Indica qué parte falla y qué hacer.</p>
support-5-title = Contacto
support-5 = <p>{ operator }</p>

privacy-title = Privacidad
privacy-lead = Lo que guarda este servidor, tal como está configurado ahora.
privacy-1-title = Las páginas que compartes
privacy-1 =
    <p>Pasan por la memoria del servidor, igual que las llamadas de agentes remotos y las tareas que muestra un panel, y no se escriben en su base de datos. Contraseñas, tarjetas y códigos de un solo uso se ocultan antes en tu navegador.</p>
    <p>Las páginas, las tareas y lo que tecleas van cifrados de extremo a extremo entre la extensión y tus dispositivos. Aun así, el servidor ve el tamaño de los datos comprimidos, cuándo pasan, quién está conectado y con qué nombre, y cuántas solicitudes te esperan. Puede retrasar o descartar cualquier cosa.</p>
    <p>Los agentes remotos, los visores del FSB original, las extensiones antiguas y los dispositivos y enlaces anteriores al cifrado no van cifrados, y quien gestiona el servidor podría leer lo que reciben. La ventana de la extensión marca esos dispositivos y, mientras uno mira, el candado de los demás lo indica.</p>
    <p>Si actuara de mala fe, podría hacer más:</p>
    <ul>
    <li>Enviar a un dispositivo un script del panel alterado y quedarse con sus claves. <b>Mirar otro navegador</b>, en la ventana de la extensión, abre su propio panel, que no ejecuta ningún script de aquí.</li>
    <li>Alterar la extensión que descargas aquí. Para descartarlo, tómala de una versión publicada o compílala.</li>
    <li>Usar un código de vinculación, que crea este servidor, o hacerse pasar por un dispositivo sin cifrar o un agente remoto. Eso se ve en la ventana de la extensión, y <b>Solo dispositivos verificados y cifrados</b> lo rechaza. Sin ese ajuste, un dispositivo puede tomar el control antes de que confirmes su número.</li>
    </ul>
    <p>Un enlace de ayuda es tan secreto como el canal que lo lleva y el proveedor del modelo que lo ve. Antes de la versión 140, Chrome no puede ocultar los ajustes de la extensión a una página que haya vulnerado su proceso de renderizado.</p>
    <p>{ $cluster ->
        [yes] Este servidor es un clúster: las páginas también pasan por Redis entre sus máquinas.
       *[no] Este servidor es una sola máquina.
    }</p>
privacy-2-title = Tu navegador y tus dispositivos
privacy-2 = <p>Cuando vinculas o activas algo, su base de datos { $database } guarda el nombre de tu navegador y un hash de su clave y del código de recuperación, si lo hay. De cada dispositivo vinculado guarda un nombre, sus permisos y cuándo se vinculó y se vio por última vez, hasta que se revoca o caduca. De un cliente MCP conectado guarda además el nombre y las direcciones de retorno que dio, hasta 30 días después de que termine su acceso.</p>
privacy-3-title = Sincronización y mapas
privacy-3 =
    <p>La sincronización está desactivada hasta que la activas, tipo por tipo. Lo que sincronizas se guarda sin cifrar, { $limited ->
        [yes] hasta { $quota } MiB
       *[no] sin cuota
    }, y las grabaciones hasta que acaba su plazo. Quien gestiona el servidor puede leerlo y cambiarlo, así que cada navegador te pregunta antes de quitar una línea de una lista de privacidad o de seguir una instrucción sincronizada. Las claves de proveedores y la caja fuerte nunca se sincronizan.</p>
    <p>Los mapas y paquetes de capacidades que publicas son públicos, con tu alias. También lo son las revisiones anteriores de un mapa, hasta que las borras. Tus comprobaciones cuentan para el orden de los mapas, y tus denuncias llegan a quien gestiona el servidor.</p>
    <p>Si permites que los agentes descarguen mapas públicos, tu navegador comunica a este servidor el dominio de cada sitio donde un agente necesita un mapa, y qué aplicación usa ese sitio. No envía ninguna clave con ello, y nunca pregunta por un sitio que no compartes. Está desactivado hasta que lo activas, en cada navegador.</p>
privacy-4-title = Cifras de uso
privacy-4 =
    <p>El servidor cuenta sus conexiones y tramas, sin nombres. Si lo aceptas, la extensión envía además un identificador aleatorio, recuentos de tokens, el número de agentes y el tipo de cliente MCP. Los eventos se guardan 7 días; las sumas diarias de cada instalación, 365; y los totales diarios del servidor, para siempre.</p>
    <p>Tu { $finer ->
        [yes] país y tu región se averiguan
       *[no] país se averigua
    } en este servidor. No se muestra ningún grupo de menos de { $floor }.</p>
privacy-5-title = Direcciones, registros y cookies
privacy-5 =
    <p>No se guarda ni se registra ninguna dirección IP. Para limitar abusos, se conserva un hash con clave unos minutos tras un código erróneo, y hasta el día siguiente tras un informe de uso.</p>
    <p>{ $logged ->
        [yes] Cada petición se registra con su ruta, estado y duración.
       *[no] Las peticiones no se registran.
    } { $traced ->
        [yes] Ruta, estado y duración van también al servicio de trazas de quien lo gestiona.
       *[no] No se exportan trazas.
    } Un proxy delante del servidor puede llevar sus propios registros.</p>
    <p>Se crea una cookie, si eliges idioma. El panel guarda sus vinculaciones y sus claves en tu navegador. Estas páginas no cargan nada de otros sitios; un espejo puede cargar los medios de la página que muestra.</p>
privacy-6-title = Exportar y borrar
privacy-6 = <p>En los ajustes de la extensión, en <b>Sincronización</b>, puedes exportarlo todo, eliminar tu cuenta y borrar tus cifras de uso. Las copias de seguridad del servidor pueden conservar una copia.</p><p>{ operator }</p>

legal-title = Aviso legal
legal-lead = Quién gestiona este servidor, y las condiciones del programa y de sus datos.
legal-1-title = Responsable
legal-1 =
    <p>{ operator }</p>
    <p>{ $invited ->
        [yes] Los navegadores nuevos necesitan un código de invitación.
       *[no] Cualquier navegador puede registrarse.
    } Quien lo gestiona puede ocultar mapas, y suspender o eliminar cuentas. <a href="{ $site }/privacy">Privacidad</a> explica qué se guarda.</p>
legal-2-title = Programa
legal-2 = <p>Tiene licencia MIT y se ofrece sin garantía. No está afiliado al FSB original, PhantomStream, Lattice ni Prometheus, cuyos nombres son de sus dueños.</p>
legal-3-title = Mapas de sitios
legal-3 = <p>Los mapas son obra de sus autores y nadie los revisa antes de que aparezcan. Publica solo lo que puedas compartir. Puedes denunciar un mapa desde la extensión.</p>
legal-4-title = Datos
legal-4 = <p><a href="https://db-ip.com">Geolocalización de IP de DB-IP</a>, con licencia <a href="https://creativecommons.org/licenses/by/4.0/">CC BY 4.0</a>. El globo se dibuja con Natural Earth, de dominio público.</p>

maps-title = Mapas de sitios
maps-lead = Cómo están organizados los sitios: sus páginas, formularios y selectores, compartidos para que un agente no tenga que volver a buscarlos.
maps-words = Palabras o @alias
maps-domain = Dominio
maps-category = Categoría
maps-any = Cualquiera
maps-search = Buscar
maps-empty = Nadie ha publicado aún un mapa en este servidor. El tuyo puede ser el primero.
maps-none = Ningún mapa coincide.
maps-bad-domain = Eso no es un dominio. Escribe uno como example.com, o pon las demás palabras en el primer campo.
maps-all = Ver todos los mapas
maps-pages = Páginas de resultados
maps-previous = Anterior
maps-next = Siguiente
maps-add-title = Añade un mapa
maps-add = <p>Abre el sitio, pulsa el icono de FSB y elige <b>Mapear este sitio</b>. Revisas el resultado antes de compartir nada. En la misma pantalla puedes subir un archivo de mapa, de aquí o del FSB original. El formato tiene <a href="/api/hub/schema.json">un JSON Schema</a>.</p>
author-lead = Los mapas de sitios que esta persona ha publicado aquí, empezando por los mejores.
map-app = Para cualquier instalación de la aplicación con la marca
map-anonymous = Sin alias
map-stale = Desfasado
map-unchecked = Sin comprobar
map-matching = Coincide el { $count } % de los selectores
map-page-count = { $count } { $count ->
        [one] página
       *[other] páginas
    }
map-check-count = { $count } { $count ->
        [one] comprobación
       *[other] comprobaciones
    }
map-download = Descargar
map-old = Esta es la revisión { $count }.
map-newest = Ver la más reciente
map-graph = Páginas y enlaces entre ellas
map-workflows = Procedimientos
map-tips = Consejos
map-pages = Páginas
map-navigation = Navegación
map-forms = Formularios
map-selectors = Selectores clave
map-revisions = Revisiones
map-revision = Revisión { $count }
map-changes = Qué cambió la revisión { $count }
map-more-changes = Y { $count } más, demasiados para enumerarlos.
map-removed = { $count ->
        [one] Se quitó o sustituyó { $count } entrada.
       *[other] Se quitaron o sustituyeron { $count } entradas.
    }
map-unchanged = Solo detalles, como recuentos y fechas.
map-others = Otros mapas de este sitio
map-use-title = Úsalo
map-use = <p>En los ajustes de la extensión, abre <b>Mapas de sitios</b> y busca este mapa. Allí puedes instalar el mapa, comprobarlo en el sitio real o denunciarlo.</p>
map-id = Id del mapa
fact-about = Descripción
fact-page = Página
fact-link = Enlace
fact-form = Formulario
fact-selector = Selector
fact-workflow = Procedimiento
fact-tip = Consejo

stats-title = Cifras en directo
stats-lead = Lo que transmite ahora este servidor, y lo que le han comunicado las instalaciones que lo aceptaron.
stats-still = Al cargar la página
stats-live = En directo
stats-reconnecting = Reconectando
stats-globe = Globo de regiones activas. Arrástralo o usa las flechas. La tabla de abajo tiene las mismas cifras.
stats-spin = Girar
stats-other = Otros
stats-unknown = Desconocida
stats-too-few = Aún no hay nada que mostrar: un grupo aparece cuando tiene { $floor } instalaciones.
stats-history = Día a día
stats-days = { $count } días
stats-table = En una tabla
stats-day = Día (UTC)
stats-no-days = Aquí aún no ha pasado nada.
browsers_online = Navegadores conectados
viewers_online = Espectadores
active_users_now = Instalaciones activas
active_agents_now = Agentes trabajando
relay_frames_lifetime = Tramas transmitidas
users_365d = Instalaciones, 365 días
tokens_24h = Tokens, 24 horas
tokens_total_lifetime = Tokens en total
active_regions = Instalaciones activas por región
popular_mcp_clients = Instalaciones por cliente MCP, último día
unique_installs = Instalaciones
tokens = Tokens
most_browsers_online = Máximo de navegadores
relay_frames = Tramas transmitidas
stats-how-title = Cómo se cuenta
stats-how =
    <p>Navegadores, espectadores y tramas los cuenta el repetidor. El resto lo comunican las instalaciones que lo aceptaron, y no se verifica. Una instalación está activa durante diez minutos tras informar.</p>
    <p>Para que no se pueda identificar a nadie, una región o un cliente solo se muestra con al menos { $floor } instalaciones. Los grupos menores se suman en «Otros», que también necesita { $floor }. No se guarda ninguna dirección. <a href="https://db-ip.com">Geolocalización de IP de DB-IP</a>.</p>
