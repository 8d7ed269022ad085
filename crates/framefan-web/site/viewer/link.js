const RETRY_MS = { first: 250, longest: 2000 };
/** The engine speaks every second. A pulled cable closes nothing, so silence has to count. */
const SILENCE_MS = 8000;
const NO_CONNECTION = "No connection to Framefan. Trying again…";
const LOCKED_OUT = "Framefan now needs another token. Open this page again with that one.";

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
  #isClosed = false;
  #search;
  #watchdog;
  #url;
  #listener;

  /**
   * @param {string} path
   * @param {Record<string, string>} query
   * @param {Listener} listener
   * @param {number} silenceMs
   */
  constructor(path, query, listener, silenceMs = SILENCE_MS) {
    // A viewer in another site's frame gets no cookie.
    const token = new URLSearchParams(location.search).get("token");
    const search = (this.#search = new URLSearchParams(token ? { ...query, token } : query));
    this.#url = `${location.origin.replace("http", "ws")}${path}?${search}`;
    this.#listener = listener;
    this.#connect();
    // Ticks are counted, so that a page that was frozen does not blame the engine.
    this.#watchdog = setInterval(() => this.#socket && ++this.#silentSeconds * 1000 > silenceMs && this.#retry(), 1000);
  }

  /** @param {object} report It is dropped while there is no connection. */
  send(report) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(report));
  }

  close() {
    this.#isClosed = true;
    clearInterval(this.#watchdog);
    this.#hangUp();
  }

  #hangUp() {
    const socket = this.#socket;
    this.#socket = undefined;
    if (!socket) return;
    socket.onclose = socket.onopen = socket.onmessage = null;
    socket.close();
  }

  /** A browser does not tell why a socket was refused. */
  async #askWhy() {
    const answer = await fetch(`/page/access?${this.#search}`, { signal: AbortSignal.timeout(RETRY_MS.longest) }).catch(
      () => undefined,
    );
    const isLockedOut = answer?.status === 401;
    if (this.#isClosed || this.#socket?.readyState === WebSocket.OPEN || isLockedOut === (this.#refusal === LOCKED_OUT))
      return;
    this.#refusal = isLockedOut ? LOCKED_OUT : "";
    this.#listener.notify(this.#refusal || NO_CONNECTION);
  }

  #connect() {
    if (this.#isClosed) return;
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
    if (!this.#socket) return;
    this.#hangUp();
    this.#listener.notify(this.#refusal || NO_CONNECTION);
    this.#askWhy();
    setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.longest);
  }
}
