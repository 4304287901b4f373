"""Which Python names are promised. docs/extending.md says the same to users."""

_MODULES = """
    a2a agentfile context dialects doctor errors evals events files grading grading.graders grading.mued grading.sets
    mcp memory messages models rpc serve serve.a2a serve.chat serve.clients serve.grading_chat serve.mcp testing text
    tools workflow
"""
WHOLE_MODULES = ["stepwell", *(f"stepwell.{name}" for name in _MODULES.split())]
"""Each one's `__all__`, or else the classes and functions that it defines."""

PART_MODULES = {
    "stepwell.dialects.xml": ["Xml"],
    "stepwell.grading.images": ["ImageUploadError", "InvalidMimeTypeError", "upload_image"],
    "stepwell.grading.progress": ["report_progress"],
}

COMPAT = ("aixtools", "azad", "lf_toolkit", "ninetrix")
"""Their modules hold helpers too, so a name or a member there is promised only once it is in the listing."""

_ONLY_READ = """
    CallRecord FileMetadata FileResult Finding History Hit LimitError LogMessage Pending Progress Recording Region
    RemoteRun Report Run RunIncomplete ServedRun Source TaskTimeout ToolUse Transaction TruncationInfo Usage
"""
ONLY_READ = set(_ONLY_READ.split())
"""Stepwell makes these, as it does every event but `Reply`, so their constructors are its own."""

_INTERNAL = {
    "Agent": "needs_model reference",
    "AgentServer": "chores",
    "Call": "blocked",
    "CallFinished": "clip exits is_json of_class raised",
    "ChatModel": "endpoint key_variable use_proxy",
    "Decision": "screened",
    "History": "groups",
    "LimitError": "args",
    "Logged": "key",
    "LoggingServer": "check_host",
    "Message": "cache",
    "Price": "of",
    "Recording": "add_to history in_memory masked runs state text",
    "RemoteError": "may_have_arrived passing",
    "Report": "as_json",
    "Request": "tap",
    "RpcError": "internal invalid_params invalid_request method_not_found parse_error too_large",
    "Run": "of",
    "RunFailed": "raised",
    "RunStarted": "hold_writes previous_seq",
    "ServedRun": "private",
    "Server": "access add_lifespan add_service build_middleware_stack identifies_callers services",
    "Service": "adapt chores draining id_for journal load private served turn",
    "Source": "blocks details heading limits line_blocks notes problems raw_blocks report status transcoder",
    "Step": "calls on",
    "Tool": "delegates fingerprint is_async needs_approval options parameters parameters_class recovers standing_in",
    "ToolSpec": "cache",
    "Transaction": "connection",
    "TruncationMetadata": "of",
    "Usage": "add parts",
}
INTERNAL = {owner: set(names.split()) for owner, names in _INTERNAL.items()}
"""Members, and parameters, that the parts of Stepwell share. Every other one with no underscore is promised."""
