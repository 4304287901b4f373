"""A run's stored events as OpenTelemetry spans, under the GenAI conventions. They hold no message's content."""

import functools
from typing import Any

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from stepwell import __version__, events, settings
from stepwell.agent.open_call import OpenCall
from stepwell.agent.state import State
from stepwell.events import Event

_RUN, _REQUEST = "run", "request"


def tracer() -> trace.Tracer | None:
    """The program's own provider if it has set one, else one of ours for the configured endpoint."""
    provider = trace.get_tracer_provider()
    if not isinstance(provider, TracerProvider):
        base = settings.get("OTEL_EXPORTER_OTLP_ENDPOINT")
        url = settings.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or (base and f"{base.rstrip('/')}/v1/traces")
        if not url:
            return None
        provider = _exporting_to(url)
    return provider.get_tracer("stepwell", __version__)


@functools.cache
def _exporting_to(url: str) -> TracerProvider:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

    settings.export_env_file()  # the exporter reads its other OTEL_ variables itself
    provider = TracerProvider(
        resource=Resource.create({"service.name": settings.get("OTEL_SERVICE_NAME") or "stepwell"})
    )
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url)))
    return provider


class Spans:
    """One span for each stretch in which the run is driven, and within it one for each request and call."""

    def __init__(self, state: State, parent: object, call: OpenCall | None) -> None:
        self._state, self._tracer = state, tracer() or trace.NoOpTracer()
        self._open: dict[str, trace.Span] = {}
        outer = parent._open if isinstance(parent, Spans) else {}
        self._within = outer.get(call.call.id if call else _RUN) or trace.get_current_span()

    def __call__(self, event: Event) -> None:
        started, configured = self._state.started, self._state.configured
        provider, _, model = (configured.model if configured else "").partition(":")
        asked = {"gen_ai.provider.name": provider, "gen_ai.request.model": model or provider}
        match event:
            case events.RunStarted() | events.RunResumed():
                who = {"gen_ai.agent.name": started.agent, "stepwell.run.id": event.run_id}
                self._begin(_RUN, event, "invoke_agent", started.agent, asked | who)
            case events.Requested():
                self._begin(_REQUEST, event, "chat", model or provider, asked)
            case events.Reply():
                reason = {"filter": "content_filter"}.get(event.finish, "tool_calls" if event.calls else event.finish)
                used: dict[str, Any] = {"gen_ai.response.finish_reasons": [reason]}
                if event.tokens and not event.tokens.estimated:
                    used["gen_ai.usage.input_tokens"] = event.tokens.input
                    used["gen_ai.usage.output_tokens"] = event.tokens.output
                self._end(_REQUEST, event, used)
            case events.RequestFailed():
                self._end(_REQUEST, event, error=event.kind)
            case events.CallStarted():
                tool = {"gen_ai.tool.name": event.name, "gen_ai.tool.call.id": event.call_id}
                self._begin(event.call_id, event, "execute_tool", event.name, tool)
            case events.CallFinished() | events.CallLost():
                outcome = getattr(event, "outcome", "unknown")
                self._end(event.call_id, event, error=None if outcome == "ok" else outcome)
            case (
                events.RunFinished()
                | events.RunFailed()
                | events.RunPaused()
                | events.RunCancelled()
                | events.RunQueued()
            ):
                for key in reversed(list(self._open)):
                    status = {"stepwell.run.status": event.type.removeprefix("run_")}
                    self._end(key, event, status if key == _RUN else None, getattr(event, "kind", None))

    def _begin(self, key: str, event: Event, operation: str, target: str, attributes: dict[str, str]) -> None:
        shared = {"gen_ai.operation.name": operation, "gen_ai.conversation.id": self._state.started.conversation}
        self._open[key] = self._tracer.start_span(
            f"{operation} {target}",
            trace.set_span_in_context(self._open.get(_RUN, self._within)),
            trace.SpanKind.CLIENT if key == _REQUEST else trace.SpanKind.INTERNAL,
            shared | attributes,
            start_time=int(event.time * 1e9),
        )

    def _end(self, key: str, event: Event, attributes: dict[str, Any] | None = None, error: str | None = None) -> None:
        if span := self._open.pop(key, None):
            span.set_attributes(attributes or {})
            if error:
                span.set_attribute("error.type", error)
                span.set_status(trace.StatusCode.ERROR)
            span.end(int(event.time * 1e9))
