const RETRY_MS = { first: 250, longest: 2000 };
/** The engine speaks every second. A pulled cable closes nothing, so silence has to count. */
const SILENCE_MS = 8000;

/**
 * @typedef {object} Listener
 * @property {() => void} opened
 * @property {(message: any) => void} heard
 * @property {(bytes: ArrayBuffer) => void} received
 * @property {(text: string) => void} notify Gets "" once all is well.
 */

/** A WebSocket to the engine that reconnects by itself. */
export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  #retryMs = RETRY_MS.first;
  #silentSeconds = 0;
  #refusal = "";
  #url;
  #listener;

  /**
   * @param {string} path
   * @param {Record<string, string>} query
   * @param {Listener} listener
   */
  constructor(path, query, listener) {
    // A viewer in another site's frame gets no cookie.
    const token = new URLSearchParams(location.search).get("token");
    const search = new URLSearchParams(token ? { ...query, token } : query);
    this.#url = `${location.origin.replace("http", "ws")}${path}?${search}`;
    this.#listener = listener;
    this.#connect();
    // Ticks are counted, so that a page that was frozen does not blame the engine.
    setInterval(() => this.#socket && ++this.#silentSeconds * 1000 > SILENCE_MS && this.#retry(), 1000);
  }

  /** @param {object} report It is dropped while there is no connection. */
  send(report) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(report));
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(this.#url));
    this.#silentSeconds = 0;
    socket.binaryType = "arraybuffer";
    socket.onclose = () => this.#retry();
    socket.onopen = () => {
      [this.#retryMs, this.#refusal] = [RETRY_MS.first, ""];
      this.#listener.notify("");
      this.#listener.opened();
    };
    socket.onmessage = ({ data }) => {
      this.#silentSeconds = 0;
      if (typeof data !== "string") return this.#listener.received(data);
      const message = JSON.parse(data);
      if (message.refused) [this.#retryMs, this.#refusal] = [RETRY_MS.longest, `Refused: ${message.refused}.`];
      this.#listener.heard(message);
    };
  }

  #retry() {
    const socket = this.#socket;
    if (!socket) return;
    this.#socket = undefined;
    socket.onclose = socket.onopen = socket.onmessage = null;
    socket.close();
    this.#listener.notify(this.#refusal || "No connection to Framefan. Trying again…");
    setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.longest);
  }
}
