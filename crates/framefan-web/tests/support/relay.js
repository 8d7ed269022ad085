import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * An address that outlives the shows behind it. A show that came back on its own old port might
 * find it taken.
 * @param {import("node:test").TestContext} test
 * @param {import("./show.js").Show} show
 */
export async function startRelay(test, show) {
  const server = createServer((near) => {
    if (!relay.show) return near.destroy();
    const far = connect(Number(new URL(relay.show.url).port), "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on("error", () => to.destroy()).pipe(to);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  // A hook that fails skips the later ones, and the run must end all the same.
  server.unref();
  test.after(() => void server.close());
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const relay = {
    url: `http://127.0.0.1:${port}`,
    /** @type {import("./show.js").Show | undefined} */
    show,
    async stopShow() {
      const { show } = this;
      this.show = undefined;
      await show?.stop();
    },
  };
  return relay;
}
