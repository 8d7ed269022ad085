import { createSocket } from "node:dgram";

/** OSC counts from 1900. */
const UNIX_EPOCH = 2_208_988_800;

/** @param {string} text */
function padded(text) {
  const bytes = Buffer.from(text);
  return Buffer.concat([bytes, Buffer.alloc(4 - (bytes.length % 4))]);
}

/**
 * Sends a cue in a bundle with a time tag. It is laid out here, so that it shares no code with the engine's reader.
 * @param {import("./show.js").Show} show One that was started with `--osc 0`.
 * @param {string} name
 * @param {number} at Seconds since 1970.
 */
export async function sendCue(show, name, at) {
  const message = Buffer.concat([padded(`/framefan/cue/${name}`), padded(",")]);
  const head = Buffer.alloc(12);
  head.writeUInt32BE((Math.floor(at) + UNIX_EPOCH) % 2 ** 32, 0);
  head.writeUInt32BE(Math.floor((at % 1) * 2 ** 32), 4);
  head.writeUInt32BE(message.length, 8);
  const port = Number(show.log.match(/udp:\/\/127\.0\.0\.1:(\d+)/)?.[1]);
  const socket = createSocket("udp4");
  await new Promise((sent) => socket.send([padded("#bundle"), head, message], port, "127.0.0.1", sent));
  socket.close();
}
