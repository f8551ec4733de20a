/** Carries the channel over a WebSocket, and tries again for as long as the server is away. */

import { closed, opened, received } from "./channel";

const MILLISECONDS_BETWEEN_TRIES = 700;
const NEWEST_TOKEN = "ruleproof token";

/**
 * A server that is started again has a new token. The page that it opens passes it on to the older tabs, which share
 * its port and so its origin. They take it only if that page shows the same folder as they do.
 */
const siblings = new BroadcastChannel(NEWEST_TOKEN);
let token = new URLSearchParams(location.search).get("token") ?? "";

export function connect(): void {
  const socket = new WebSocket(`ws://${location.host}/channel?token=${encodeURIComponent(token)}`);
  socket.onopen = () => opened(socket);
  socket.onmessage = (event) => received(event.data);
  socket.onclose = () => {
    closed();
    setTimeout(connect, MILLISECONDS_BETWEEN_TRIES);
  };
}

export function shareToken(folder: string): void {
  siblings.postMessage({ folder, token });
  siblings.onmessage = ({ data }: MessageEvent<{ folder: string; token: string }>) => {
    if (data.folder !== folder) return;
    token = data.token;
    history.replaceState(null, "", `?token=${encodeURIComponent(token)}${location.hash}`);
  };
}
