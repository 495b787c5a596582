/** Pushes live updates to browsers over a WebSocket. */
import { WebSocketServer } from "ws";

const server = new WebSocketServer({ port: 3001 });

export function broadcast(event: { kind: string; id: string; user?: string }): void {
  for (const client of server.clients) client.send(JSON.stringify(event));
}
