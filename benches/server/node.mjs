// The same on Node's `ws`, which stock FSB uses.
import { WebSocketServer } from "ws";

const rooms = new Map();
const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
server.on("connection", (socket, request) => {
  const { room, role } = Object.fromEntries(new URLSearchParams(request.url.split("?")[1]));
  const viewers = rooms.get(room) ?? new Set();
  rooms.set(room, viewers);
  if (role === "viewer") viewers.add(socket);
  socket.on("error", () => socket.terminate());
  socket.on("close", () => viewers.delete(socket));
  socket.on("message", (frame, binary) => {
    for (const viewer of viewers) viewer.send(frame, { binary });
  });
});
