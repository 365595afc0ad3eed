### The list of recordings and the player. Translated by a model.

## player-view.tsx

recording = Grabación
recording-truncated = Este archivo está incompleto. Se reproduce lo que contiene.
recording-blank = Esta página era privada o estaba restringida, y no se grabó.
recording-lacks = { $cause } Falta en la grabación.
play = Reproducir
position = Posición
speed = Velocidad
skip-idle = Saltar pausas

## recording-list.tsx

expires-time = caduca { $time }
open-recording-file = Abrir un archivo de grabación
