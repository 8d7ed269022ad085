// The pages' timing rules, on a virtual clock.

import assert from "node:assert/strict";
import { test } from "node:test";
import { FrameQueue } from "../../site/viewer/frame-queue.js";
import { ShowClock } from "../../site/viewer/show-clock.js";

test("frames that come bunched are shown one a refresh, and a late page skips to the newest", () => {
  const queue = new FrameQueue();
  assert.equal(queue.refresh(0).want, 3);
  ["a", "b"].forEach((frame) => queue.add(frame, 10));
  assert.deepEqual(queue.refresh(16), { shown: "a", skipped: [], want: 1 });
  assert.deepEqual(queue.refresh(33), { shown: "b", skipped: [], want: 1 });
  ["c", "d", "e"].forEach((frame) => queue.add(frame, 40));
  assert.deepEqual(queue.refresh(100), { shown: "e", skipped: ["c", "d"], want: 3 });
});

test("a page that stays slow asks for one frame at a time", () => {
  const queue = new FrameQueue();
  let want = 0;
  for (let now = 0; now < 2000; now += 100) {
    for (; want > 0; want--) queue.add(now, now);
    ({ want } = queue.refresh(now));
  }
  assert.equal(want, 1);
});

test("the clock trusts the quickest round trip, never runs backwards for it, and holds in a pause", () => {
  const clock = new ShowClock();
  // The show is 5 s ahead of the page. The first answer takes 80 ms to come back.
  clock.observe({ time: 5, paused: false }, 80, 0);
  let last = clock.read(80);
  clock.observe({ time: 5.101, paused: false }, 102, 100);
  clock.observe({ time: 5.2, paused: false }, 200, 110);
  for (let now = 200; now <= 3000; now += 20) {
    const time = clock.read(now);
    assert(time > last);
    last = time;
  }
  assert(Math.abs(last - 8) < 1e-6, String(last));
  clock.observe({ time: 8.01, paused: true }, 3010, null);
  assert.equal(clock.read(9000), 8.01);
});
