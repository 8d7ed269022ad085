import { Ajv2020 } from "ajv/dist/2020.js";
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { LAMP } from "../support/lamp.js";
import { startShow } from "../support/show.js";

test("the API answers as its own description says", async (t) => {
  const show = await startShow(t, LAMP, "--canvas", "64x36", "--smooth", "auto");
  await eventually(async () => assert((await show.get("stats")).smoothing));
  const { paths, components } = await show.get("openapi.json");
  const ajv = new Ajv2020({ strict: false });
  /** @type {(schema: object, value: unknown) => void} */
  const conforms = (schema, value) => assert(ajv.validate({ ...schema, components }, value), ajv.errorsText());

  assert.equal(Object.keys(paths).length, 8);
  for (const [path, { get, post }] of Object.entries(paths)) {
    const request = post?.requestBody.content["application/json"];
    if (request) conforms(request.schema, request.example);
    const url = show.url + path.replace("{id}", "1");
    const response = await fetch(url, request && { method: "POST", body: JSON.stringify(request.example) });
    const described = (get ?? post).responses[response.status];
    assert(response.ok && described, `${path} gave ${response.status}`);
    const type = response.headers.get("content-type")?.split(";")[0];
    if (type?.startsWith("image/")) assert(described.content[type], `${path} gave ${type}`);
    else if (type)
      conforms(described.content[type].schema, await (type === "text/plain" ? response.text() : response.json()));
  }
  const refusal = await fetch(`${show.url}/api/v1/commands`, { method: "POST", body: "{}" });
  conforms(components.responses.Refused.content["application/json"].schema, await refusal.json());
});
