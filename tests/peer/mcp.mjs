// The official MCP client, driven by lines of JSON: `null` lists the tools, and `{ name, arguments }` calls one.
// Usage: node mcp.mjs COMMAND ARGUMENT...

import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "peer", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: /** @type {Record<string, string>} */ (process.env) }));
for await (const line of createInterface(process.stdin)) {
  const call = JSON.parse(line);
  const answer = call ? client.callTool(call, undefined, { timeout: 300_000 }) : client.listTools();
  console.log(JSON.stringify(await answer.catch((error) => ({ refused: error.message }))));
}
await client.close();
