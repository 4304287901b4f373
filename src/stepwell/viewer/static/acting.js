// Deciding on a waiting call, and forking.

/** Never retried: the server may have acted before the connection dropped. */
async function act(action, body, control) {
  control.disabled = true;
  try {
    const done = await request(`act/${action}`, {}, { method: "POST", body: JSON.stringify(body) });
    toast(done.message);
    return done;
  } catch (error) {
    toast(
      error instanceof TypeError
        ? "The viewer did not answer. See whether the run has changed before you try again."
        : error.message,
    );
  } finally {
    control.disabled = false;
  }
}

function pendingCard(run, call) {
  const controls = h("fieldset");
  const send = (verdict, text) =>
    act("decide", { run: run.id, call: call.id, attempt: call.attempt, verdict, text }, controls);
  const button = (label, onclick, kind = "") => h(`button${kind}`, { onclick }, label);
  const asking = (label, verdict, question, start = "") =>
    button(label, () => {
      const box = h("textarea", { rows: Math.min(12, start.split("\n").length + 1) }, start);
      fill(
        controls,
        h("label.field", {}, question, box),
        h(
          "p.buttons",
          {},
          button(label, () => send(verdict, box.value), ".primary"),
          button("Back", choices),
        ),
      );
      box.focus();
    });
  const deny = () => asking("Deny", "deny", "A reason for the model (optional)");
  const choices = () =>
    fill(
      controls,
      h(
        "p.buttons",
        {},
        call.reason === "approval"
          ? [
              button("Approve", () => send("approve"), ".primary"),
              asking("Edit and approve", "edit", "The arguments, as JSON", call.exactly),
              deny(),
            ]
          : call.reason === "input"
            ? [asking("Answer", "result", "Your answer, as text or JSON"), deny()]
            : [
                asking("It happened", "result", "Its result, as text or JSON"),
                button("It did not: run it again", () => send("retry")),
                deny(),
              ],
      ),
    );
  const title =
    call.reason !== "unknown"
      ? `${call.name} needs ${call.reason}`
      : `Did ${call.attempt > 1 ? `attempt ${call.attempt} at ` : ""}${call.name} take effect?`;
  return h(
    "section.card.pending",
    {},
    h("h2", {}, title),
    call.detail && h("p.quiet", {}, call.detail),
    h("pre", {}, call.exactly),
    !site.readOnly && choices(),
  );
}

function forkDialog(event) {
  const field = (name, label, tag = "input") => h("label.field", {}, label, h(tag, { name }));
  const controls = h(
    "fieldset",
    {},
    h("h2", {}, `Fork at event ${event.seq}`),
    h("p.quiet", {}, "A new run keeps everything up to here, and goes on with your changes. All are optional."),
    ["call_started", "call_finished"].includes(event.type) &&
      field("result", "Another result for this call", "textarea"),
    field("message", event.type === "prompt" ? "Another prompt" : "A message to add", "textarea"),
    field("instructions", "Other instructions", "textarea"),
    field("model", "Another model, such as openai:gpt-4o"),
    h("label", {}, h("input", { type: "checkbox", name: "allow_writes" }), "Run writes without asking"),
    h(
      "p.buttons",
      {},
      h("button.primary", {}, "Fork"),
      h("button", { type: "button", onclick: () => dialog.close() }, "Close"),
    ),
  );
  const onsubmit = async (submitted) => {
    submitted.preventDefault();
    const given = Object.fromEntries(new FormData(submitted.target));
    const done = await act(
      "fork",
      { ...given, allow_writes: "allow_writes" in given, run: event.run_id, at: event.seq },
      controls,
    );
    if (!done) return;
    dialog.close();
    location.hash = address(["run", done.run]);
  };
  const dialog = h("dialog", { onclose: () => dialog.remove() }, h("form", { onsubmit }, controls));
  document.body.append(dialog);
  dialog.showModal();
}
