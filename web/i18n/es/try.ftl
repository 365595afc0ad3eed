### The demo and its sample page. Translated by a model.

## invite.tsx

invite-compare = ¿Muestra { $name } este número? Entonces no hay nadie en medio.
invite-plain = { $name } no usa cifrado, así que el servidor puede leer la página.
invite-qr = Código QR que abre esta demostración en el panel
invite-instructions = Escanéalo, o abre { $address } y escribe
invite-expiry = Sirve una vez, durante { $time } más. { $link }
watch-in-new-tab = Mirar en otra pestaña
invite-loopback = Solo este ordenador llega a esta dirección. Para un móvil de tu red, inicia el servidor con { $command }.
invite-used = El código ya se ha usado.
invite-title = Mira desde otro dispositivo
invite-detail = Un navegador real se vincula de la misma forma.
watching-names = Mirando: { $names }
getting-a-code = Obteniendo un código…
invite-expired = El código ha caducado.
get-a-new-code = Obtener otro código

## sample.tsx

croissant = Cruasán
baguette = Baguete
pretzel = Pretzel
sample-remove = Quitar: { $name }
sample-add = Añadir: { $name }
sample-bakery = Panadería de muestra
sample-subtitle = No es una tienda real
sample-note = Nota en la bolsa
sample-note-placeholder = Escribe lo que quieras
sample-note-hint = El espejo muestra esto.
sample-card-hint = El espejo oculta esto. Invéntate uno.
total = Total
sample-order = Hacer un pedido ficticio
orders = Pedidos

## try.tsx

demo-ends-in = Termina en { $time }
the-mirror = El espejo
demo-starting-title = Iniciando la demostración
demo-starting-detail = Pidiendo al servidor una sala temporal.
demo-failed-title = La demostración no ha podido empezar
demo-ended-title = La demostración ha terminado
demo-ended-detail = Su sala temporal ha caducado. Ya no se captura nada, y ningún dispositivo puede mirar.
demo-restart = Iniciar otra demostración
the-page = La página
demo-page-hint = Pulsa, escribe y desplázate aquí

## use-demo.ts

demo-page = Página de demostración
