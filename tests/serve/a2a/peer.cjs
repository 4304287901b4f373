// Talks to the agent at argv[2] with the JavaScript SDK over the binding argv[3], and prints what it saw.
const { randomUUID } = require("node:crypto");
const { SendMessageRequest, ListTasksRequest, taskStateToJSON } = require("@a2a-js/sdk");
const { ClientFactory, ClientFactoryOptions } = require("@a2a-js/sdk/client");

const [url, binding] = process.argv.slice(2);
const auth = { serviceParameters: { Authorization: "Bearer ann-token" } };
const state = (task) => taskStateToJSON(task.status.state).replace("TASK_STATE_", "");
const request = (parts, fields = {}, configuration = {}) =>
  SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: "ROLE_USER", parts, ...fields },
    configuration,
  });

async function main() {
  const options = ClientFactoryOptions.createFrom(ClientFactoryOptions.default, { preferredTransports: [binding] });
  const client = await new ClientFactory(options).createFromUrl(url);
  const card = await client.getAgentCard();
  const seen = { binding: client.transport.protocolName, skills: card.skills.map((skill) => skill.id) };

  const file = { raw: Buffer.from("city,n\nOslo,3\n").toString("base64"), filename: "n.csv", mediaType: "text/csv" };
  const asked = await client.sendMessage(request([{ text: "Refund" }, { data: { order: 7 } }, file]), auth);
  const [call] = asked.status.message.parts[1].content.value.pending;
  seen.asked = [state(asked), call.name, call.arguments];

  const approval = request([{ data: { call: call.id, verdict: "approve" } }], { taskId: asked.id });
  for await (const { payload } of client.sendMessageStream(approval, auth)) {
    if (payload.$case === "statusUpdate") seen.ended = state(payload.value);
    if (payload.$case === "artifactUpdate") {
      seen.streamed = (payload.value.append ? seen.streamed : "") + payload.value.artifact.parts[0].content.value;
    }
  }
  seen.stored = (await client.getTask({ id: asked.id }, auth)).artifacts[0].parts[0].content.value;

  const next = await client.sendMessage(
    request([{ text: "Wait" }], { contextId: asked.contextId }, { returnImmediately: true }),
    auth,
  );
  for await (const { payload } of client.resubscribeTask({ id: next.id }, auth)) {
    if (payload.$case === "task") seen.cancelled = state(await client.cancelTask({ id: next.id }, auth));
    if (payload.$case === "statusUpdate") seen.resubscribed = state(payload.value);
  }
  const listing = ListTasksRequest.fromJSON({ contextId: asked.contextId });
  seen.listed = (await client.listTasks(listing, auth)).tasks.map(state);
  seen.missing = await client.getTask({ id: "nothing" }, auth).catch((error) => error.name);
  console.log(JSON.stringify(seen));
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
