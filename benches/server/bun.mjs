// The least relay that Bun's pub/sub server allows: no credentials, no log, no look at a frame.
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch(request) {
    const data = Object.fromEntries(new URL(request.url).searchParams);
    if (!server.upgrade(request, { data })) return new Response(null, { status: 400 });
  },
  websocket: {
    idleTimeout: 0,
    open: (socket) => void (socket.data.role === "viewer" && socket.subscribe(socket.data.room)),
    message: (socket, frame) => void socket.publish(socket.data.room, frame),
  },
});
console.log(`http://127.0.0.1:${server.port}`);
