/** Listens on the WebSocket for other people's changes. */
import { useEffect } from "react";

export function useLiveUpdates(onEvent: () => void): void {
  useEffect(() => {
    const socket = new WebSocket("ws://localhost:3001");
    socket.onmessage = onEvent;
    return () => socket.close();
  }, [onEvent]);
}
