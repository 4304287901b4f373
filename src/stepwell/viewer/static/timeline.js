// A run's events in order. More are fetched as the end comes into sight, and as the run goes on.

class Timeline {
  constructor(runId, { onFork, onChange } = {}) {
    Object.assign(this, {
      runId,
      onFork,
      onChange,
      seq: 0,
      run: null,
      calls: new Map(),
      rows: new Map(),
      starts: new Map(),
    });
    this.list = h("ol.timeline");
    this.more = h("button.more", { hidden: true, onclick: () => this.load(500) }, "Show more");
    this.node = h("div", {}, this.list, this.more);
    this.queue = Promise.resolve();
    this.nested = new Set();
  }

  async start(upTo = 0) {
    await this.load();
    while (this.seq < Math.min(upTo + 10, this.run.seq)) await this.load(upTo + 10 - this.seq);
    new IntersectionObserver(([end]) => end.isIntersecting && this.load(200), { rootMargin: "200px" }).observe(
      this.more,
    );
    whileShown(this.node, () => this.follow());
    return this;
  }

  /** While earlier events are still unread, only the run's status is kept fresh. */
  async follow() {
    if (this.run.status === "finished") return;
    if (this.more.hidden) await this.load(500);
    else this.update((await ask("events", { run: this.run.id, after: this.run.seq, limit: 1 })).run);
  }

  load(limit) {
    return (this.queue = this.queue
      .catch(() => {})
      .then(async () => {
        const { run, events } = await ask("events", { run: this.run?.id ?? this.runId, after: this.seq, limit });
        for (const event of events) this.list.append(this.row(event, run));
        this.seq = events.at(-1)?.seq ?? this.seq;
        this.update(run);
      }));
  }

  update(run) {
    const changed = run.seq !== this.run?.seq || run.status !== this.run?.status;
    this.run = run;
    this.more.hidden = this.seq >= run.seq;
    this.more.textContent = `Show more of the ${count(run.seq)} events`;
    if (changed) this.onChange?.(run);
  }

  row(event, run) {
    for (const call of event.call ? [event.call] : (event.calls ?? [])) this.calls.set(call.id, call);
    if (event.arguments)
      this.calls.set(event.call_id, { ...this.calls.get(event.call_id), arguments: event.arguments });
    const told = WORDING[event.type](event, this.calls.get(event.call_id) ?? { name: "" });
    const head = [
      h("span.label", {}, told.label),
      h(`span.line${told.mono ? ".mono" : ""}`, {}, typeof told.line === "string" ? oneLine(told.line) : told.line),
      told.note && h("span.note", {}, told.note),
    ];
    const row = h(
      "li",
      { "data-group": told.group, "data-type": event.type },
      h(
        "a.seq",
        {
          href: address(["run", run.id], { at: event.seq }),
          tabindex: "-1",
          title: `${duration(event.time - run.created)} in`,
        },
        event.seq,
      ),
      told.body ? this.unfolding(event, told, head) : h("div.head.step", { tabindex: "-1" }, head),
      this.onFork &&
        event.seq > 2 &&
        h("button.fork", { onclick: () => this.onFork(event), "aria-label": `Fork at event ${event.seq}` }, "Fork"),
    );
    this.rows.set(event.seq, row);
    if (event.type === "call_started") {
      this.starts.set(event.call_id, row);
      queueMicrotask(() => this.nest(this.children));
    }
    return row;
  }

  /** A body is built when it is first opened. */
  unfolding(event, told, head) {
    const body = h("div.body");
    const build = (shown) =>
      fill(
        body,
        shown.body(),
        event.left_out &&
          shown === told &&
          h("button", { onclick: showAll }, `Show ${count(event.left_out)} more characters`),
      );
    const showAll = async () => {
      const [whole] = (await ask("events", { run: event.run_id, after: event.seq - 1, limit: 1, whole: 1 })).events;
      build(WORDING[event.type](whole, this.calls.get(event.call_id)));
    };
    if (told.open) build(told);
    return h(
      "details",
      { open: told.open, ontoggle: () => body.firstChild || build(told) },
      h("summary.head.step", {}, head),
      body,
    );
  }

  /** Puts each child run under the call that started it. */
  nest(children = []) {
    this.children = children;
    for (const child of children) {
      if (this.nested.has(child.id) || !this.starts.has(child.call_id)) continue;
      this.nested.add(child.id);
      const inner = new Timeline(child.id, {
        onChange: async () => inner.nest((await ask("overview", { run: child.id })).children),
      });
      const title = h("summary.step", {}, `Sub-agent ${child.agent} `, runLink(child.id));
      this.starts
        .get(child.call_id)
        .append(h("details.child", { ontoggle: () => inner.run || inner.start() }, title, inner.node));
    }
  }

  point(seq) {
    const row = this.rows.get(Number(seq));
    if (!row) return;
    row.classList.add("pointed");
    row.querySelector("details")?.setAttribute("open", "");
    row.querySelector(".step").focus({ preventScroll: true });
    row.scrollIntoView({ block: "center" });
  }
}
