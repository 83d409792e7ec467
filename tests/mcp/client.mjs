// Lists and calls tools with the official TypeScript client. The game is running already.

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const transport = new StdioClientTransport({ command: process.argv[2], args: ["mcp"], env: process.env });
let revision;
transport.setProtocolVersion = (agreed) => (revision = agreed);
const client = new Client({ name: "test", version: "1" });
await client.connect(transport);
assert.equal(revision, "2025-11-25");

const { tools } = await client.listTools();
const spawn = tools.find((tool) => tool.name === "spawn_entity");
assert.deepEqual(spawn.inputSchema.required, ["name"]);

const call = (name, params) => client.callTool({ name, arguments: params });
const count = async () => {
  const { content } = await call("list_entities", { filter: { name: "From Node" } });
  return JSON.parse(content[0].text).total;
};
await call("spawn_entity", { name: "From Node", shape: "sphere" });
assert.equal(await count(), 1);
await call("run_action", { action: "edit.undo" });
assert.equal(await count(), 0);
const refused = await call("set_transform", { entity: "Nobody", position: [0, 0, 0] });
assert.ok(refused.isError && refused.content[0].text.includes("Nobody"));
const { content } = await call("capture_screenshot", { segment: "entities", size: [160, 160] });
assert.equal(content[1].mimeType, "image/png");

await client.close();
console.log(`The TypeScript client passed, on revision ${revision}`);
