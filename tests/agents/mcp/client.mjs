// Drives a server with the TypeScript SDK, on an empty ledger: node client.mjs COMMAND [ARGUMENT...]
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const TOOLS = ["answer", "check", "findings", "flag", "preflight", "questions", "record", "search"];
const [command, ...args] = process.argv.slice(2);

async function session(onElicit, steps) {
  const capabilities = onElicit ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: "typescript-client", version: "1.0.0" }, { capabilities });
  if (onElicit) client.setRequestHandler(ElicitRequestSchema, onElicit);
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  try {
    // Once it has listed the tools, the SDK checks each result against its output schema.
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((tool) => tool.name).sort(), TOOLS);
    await steps(async (name, input) => {
      const result = await client.callTool({ name, arguments: input });
      assert.ok(!result.isError, JSON.stringify(result.content));
      return result.structuredContent;
    });
  } finally {
    await client.close();
  }
}

async function assertSuperseded(call, query, prior, next) {
  const found = (await call("search", { query })).entries.map((entry) => entry.id);
  assert.equal(found[0], next.entries[0].id);
  assert.ok(!found.includes(prior.entries[0].id));
  assert.deepEqual((await call("questions", {})).questions, []);
}

await session(null, async (call) => {
  const prior = await call("record", { text: "Exports are limited to 10 MB." });
  assert.deepEqual(prior.questions, []);
  const next = await call("record", { text: "Exports are limited to 20 MB." });
  assert.equal(next.questions.length, 1);
  const [question] = next.questions;
  assert.ok(question.options.some((option) => option.key === "supersede"));
  await call("answer", { question: question.id, key: "supersede" });
  await assertSuperseded(call, "export limit", prior, next);
});

const forms = [];
function supersede({ params }) {
  forms.push(params);
  return { action: "accept", content: { key: "supersede" } };
}

await session(supersede, async (call) => {
  const prior = await call("record", { text: "Invitations expire after 10 days." });
  assert.equal(forms.length, 0);
  const next = await call("record", { text: "Invitations expire after 20 days." });
  assert.equal(forms.length, 1);
  assert.match(forms[0].message, /Prior: .*10 days.*\nNew: .*20 days/);
  assert.ok(forms[0].requestedSchema.properties.key.enum.includes("supersede"));
  assert.deepEqual(next.questions, []);
  await assertSuperseded(call, "invitation expiry", prior, next);
});

console.log("ok");
