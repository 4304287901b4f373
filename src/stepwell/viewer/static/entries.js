// How each kind of event is worded: its group for filtering, a label, one line, and what unfolds.

const SAFE_MEDIA = /^(image\/(png|jpeg|gif|webp)|audio\/[\w.-]+)$/;

function attachments(list = []) {
  return list.map(({ media_type: type, base64, name }) => {
    if (!SAFE_MEDIA.test(type)) return h("p.quiet", {}, `Attachment: ${name ?? ""} ${type}`);
    const src = `data:${type};base64,${base64}`;
    return type.startsWith("image")
      ? h("img", { src, alt: name || "attached image" })
      : h("audio", { src, controls: true });
  });
}

/** The server made this HTML from Markdown, with raw HTML, images and unsafe links turned off. */
function markdown(html) {
  const node = h("div.prose");
  node.innerHTML = html;
  for (const link of node.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  return node;
}

function code(value) {
  if (typeof value === "string" && /^[[{]/.test(value) && JSON.rawJSON) {
    try {
      value = parseJson(value);
    } catch {
      // Not JSON after all, so it is shown as it is.
    }
  }
  return h("pre", {}, pretty(value));
}

const words = (text) => h("div.words", {}, text);
const folded = (title, content) => h("details.inner", {}, h("summary", {}, title), content);
const runLink = (id) => h("a", { href: address(["run", id]) }, id);
const inRanges = (ranges = []) => ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);
const signature = ({ name, arguments: given = {} }) =>
  `${name}(${Object.entries(given)
    .map(([key, value]) => `${key}=${JSON.stringify(value)}`)
    .join(", ")})`;

function toolList(tools = []) {
  return tools.map((tool) =>
    folded([tool.name, oneLine(tool.description)].filter(Boolean).join(": "), code(tool.parameters)),
  );
}

function replyEntry(event) {
  const calls = event.calls ?? [];
  const cut =
    event.finish &&
    h("p.problem", {}, event.finish === "length" ? "Cut off at the output limit." : "Filtered by the provider.");
  return {
    group: "messages",
    label: "Model",
    line: event.text?.trim() || calls.map(signature).join(", "),
    note: event.tokens && `${count(event.tokens.input ?? 0)} in, ${count(event.tokens.output ?? 0)} out`,
    open: Boolean(event.text?.trim() || cut),
    body: () => [
      event.reasoning && folded("Reasoning", words(event.reasoning)),
      event.html ? markdown(event.html) : event.text && words(event.text),
      calls.map((call) => h("p.asks", {}, "Asks for ", h("code", {}, signature(call)))),
      cut,
    ],
  };
}

/** Each takes the event, and the call that it is about. */
const WORDING = {
  run_started: (e) => ({
    group: "status",
    label: "Started",
    line: [e.agent, e.previous && [", continuing ", runLink(e.previous)]],
  }),
  forked: (e) => ({
    group: "status",
    label: "Forked",
    line: [
      "from ",
      runLink(e.source),
      " · ",
      !embedded && h("a", { href: address(["compare", e.source, e.run_id]) }, "compare"),
    ],
  }),
  configured: (e) => ({
    group: "status",
    label: "Setup",
    line:
      e.model === "workflow"
        ? "A workflow"
        : `${e.model} with ${plural(e.tools?.length ?? 0, "tool")}. ${e.instructions ?? ""}`,
    body: () => [e.instructions && words(e.instructions), toolList(e.tools), e.settings && code(e.settings)],
  }),
  prompt: (e) => ({
    group: "messages",
    label: "User",
    line: e.text,
    open: true,
    body: () => [words(e.text), attachments(e.attachments)],
  }),
  request: (e) => ({
    group: "requests",
    label: "Request",
    line: h(
      "a",
      { href: address(["run", e.run_id, "sent", e.seq]) },
      `See the ${plural(inRanges(e.messages), "message")} sent`,
    ),
  }),
  reply: replyEntry,
  request_failed: (e) => ({
    group: "errors",
    label: "Error",
    line: e.error,
    note: e.retry_in != null && `retry in ${duration(e.retry_in)}`,
    body: () => words(e.error),
  }),
  feedback: (e) => ({ group: "errors", label: "Feedback", line: e.text, body: () => words(e.text) }),
  checked: (e) => ({
    group: e.passed ? "status" : "errors",
    label: "Check",
    line: `${e.grader} ${e.passed ? "passed" : "failed"}`,
  }),
  compressed: (e) => ({
    group: "requests",
    label: "Compressed",
    line: `${e.strategy}: ${plural(inRanges(e.compressed), "message")} left out, ${plural(inRanges(e.cleared), "result")} cleared`,
    body: e.summary && (() => words(e.summary)),
  }),
  logged: (e) => ({
    group: "logs",
    label: "Log",
    line: pretty(e.value),
    note: e.label,
    mono: true,
    body: () => code(e.value),
  }),
  approval_requested: (e, call) => ({
    group: "decisions",
    label: "Waiting",
    line: `${call.name} needs approval${e.detail ? `: ${e.detail}` : ""}`,
  }),
  input_requested: (e, call) => ({
    group: "decisions",
    label: "Waiting",
    line: `${call.name} needs input${e.detail ? `: ${e.detail}` : ""}`,
  }),
  step: (e) => ({
    group: "requests",
    label: "Step",
    line: signature(e.call),
    note: e.key,
    mono: true,
    body: () => code(e.call.arguments ?? {}),
  }),
  timer_fired: (e) => ({ group: "status", label: "Timer", line: `${e.key} ran out` }),
  step_dropped: (e) => ({ group: "status", label: "Dropped", line: `step ${e.key} is no longer awaited` }),
  decision: (e, call) => ({
    group: "decisions",
    label: "Decision",
    line: `${e.verdict} ${signature(call)}${e.text ? `: ${e.text}` : ""}`,
    note: e.by && `by ${e.by}`,
  }),
  call_started: (e, call) => ({
    group: "tools",
    label: "Call",
    line: signature(call),
    note: e.effect,
    mono: true,
    body: () => code(call.arguments ?? {}),
  }),
  call_progress: (e, call) => ({
    group: "tools",
    label: "Progress",
    line: `${call.name}: ${e.text}`,
    body: e.data && (() => code(e.data)),
  }),
  call_lost: (e, call) => ({
    group: "errors",
    label: "Unknown",
    line: `${call.name} may or may not have taken effect: ${e.cause}`,
  }),
  call_finished: (e, call) => ({
    group: e.outcome ? "errors" : "tools",
    label: e.outcome ? e.outcome[0].toUpperCase() + e.outcome.slice(1) : "Result",
    line: e.text,
    note: call.name,
    mono: true,
    open: Boolean(e.attachments),
    body: () => [
      code(e.text),
      attachments(e.attachments),
      e.clip && h("p.quiet", {}, `The model saw the first ${count(e.clip)} characters.`),
    ],
  }),
  subtask_opened: (e, call) => ({
    group: "tools",
    label: "Subtask",
    line: `${call.name}: ${e.text}`,
    body: () => words(e.text),
  }),
  child_stopped: (e, call) => ({
    group: "status",
    label: "Sub-agent",
    line: [`${call.name} is ${e.status}: `, runLink(e.child)],
  }),
  run_failed: (e) => ({ group: "errors", label: "Failed", line: e.error, open: true, body: () => words(e.error) }),
  run_finished: (e) => ({
    group: "status",
    label: "Finished",
    line: "",
    open: typeof e.output === "object",
    body: e.output != null && (() => code(e.output)),
  }),
  run_queued: () => ({ group: "status", label: "Queued", line: "" }),
  run_paused: (e) => ({
    group: "status",
    label: "Paused",
    line: e.reason ?? "",
    note: e.wake_at && `until ${new Date(e.wake_at * 1000).toLocaleString()}`,
  }),
  run_resumed: () => ({ group: "status", label: "Resumed", line: "" }),
  run_cancelled: (e) => ({ group: "status", label: "Cancelled", line: e.reason ?? "" }),
};

const GROUPS = ["messages", "tools", "errors", "decisions", "requests", "logs", "status"];
