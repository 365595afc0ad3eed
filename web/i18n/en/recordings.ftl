### The list of recordings and the player.

## player-view.tsx

recording = Recording
recording-truncated = This file is cut short. What it holds is played.
recording-blank = This page was private or restricted, so it was not recorded.
recording-lacks = { $cause } The recording lacks it.
play = Play
position = Position
speed = Speed
skip-idle = Skip idle

## recording-list.tsx

expires-time = expires { $time }
open-recording-file = Open a recording file
