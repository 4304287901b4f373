"""From the STEPWELL_FLEET settings to a Temporal client."""

import asyncio
import functools
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from temporalio.client import Client
from temporalio.runtime import LoggingConfig, Runtime, TelemetryConfig, TelemetryFilter
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from stepwell import settings
from stepwell.errors import StepwellError, UsageError

PATIENCE = 10.0
_ADDRESS = re.compile(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(?::(\d{1,5}))?", re.ASCII)
_SWITCH = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}


class FleetError(StepwellError):
    """Temporal cannot be reached, or refused a request."""


@dataclass(frozen=True)
class Fleet:
    address: str
    namespace: str
    queue: str
    api_key: str | None = field(repr=False)
    tls: bool
    ca: str | None
    cert: str | None
    key: str | None
    server_name: str | None

    @classmethod
    def at(cls, address: str) -> Self:
        if not (parts := _ADDRESS.fullmatch(address)) or not 0 < int(parts[2] or 1) < 65536:
            # Not shown, since a URL may hold a password.
            raise UsageError("STEPWELL_FLEET is not HOST:PORT. Give Temporal's address, such as localhost:7233.")
        api_key = settings.get("STEPWELL_FLEET_API_KEY")
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise UsageError("STEPWELL_FLEET_API_KEY has a character that no key has. Copy it again.")
        ca, cert, key, name = (settings.get(f"STEPWELL_FLEET_TLS_{x}") for x in ("CA", "CERT", "KEY", "SERVER_NAME"))
        if bool(cert) != bool(key):
            raise UsageError("STEPWELL_FLEET_TLS_CERT and STEPWELL_FLEET_TLS_KEY go together. Set both, or neither.")
        switch = settings.get("STEPWELL_FLEET_TLS")
        if switch and switch.lower() not in _SWITCH:
            raise UsageError(f"STEPWELL_FLEET_TLS is {switch!r}. Set it to 1 or 0.")
        return cls(
            f"{parts[1]}:{parts[2] or 7233}",
            settings.get("STEPWELL_FLEET_NAMESPACE") or "default",
            settings.get("STEPWELL_FLEET_QUEUE") or "stepwell",
            api_key,
            _SWITCH[switch.lower()] if switch else any((api_key, ca, cert, name)),
            ca,
            cert,
            key,
            name,
        )

    def workflow_id(self, run_id: str) -> str:
        """With the queue, so that two fleets can share a namespace and use the same run ids."""
        return f"{self.queue}/{run_id}"

    async def connect(self) -> Client:
        tls = self.tls and TLSConfig(
            server_root_ca_cert=_pem("CA", self.ca),
            domain=self.server_name,
            client_cert=_pem("CERT", self.cert),
            client_private_key=_pem("KEY", self.key),
        )
        runtime = _runtime(os.getpid())
        try:
            async with asyncio.timeout(PATIENCE):
                return await Client.connect(
                    self.address, namespace=self.namespace, api_key=self.api_key, tls=tls, runtime=runtime
                )
        except (RuntimeError, ValueError, TimeoutError) as error:
            raise self.explain(error) from None

    def explain(self, error: Exception) -> FleetError:
        status, said = error.status if isinstance(error, RPCError) else None, str(error)
        where = f"Temporal at {self.address}"
        if status == RPCStatusCode.NOT_FOUND:
            return FleetError(f"{where} has no namespace {self.namespace!r}. Check STEPWELL_FLEET_NAMESPACE.")
        if status in (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED) or re.search(
            "Unauthenticated|PermissionDenied", said
        ):
            return FleetError(f"{where} refused the credentials. Check STEPWELL_FLEET_API_KEY and the namespace.")
        if status in (RPCStatusCode.RESOURCE_EXHAUSTED, RPCStatusCode.DEADLINE_EXCEEDED) or "Timeout expired" in said:
            return FleetError(f"{where} is not keeping up ({said[:200]}). Start fewer runs at once, or enlarge it.")
        if fault := re.search(r"InvalidCertificate\((\w+)|AlertReceived\((\w+)", said):
            return FleetError(
                f"TLS with {where} failed ({fault[1] or fault[2]}). Check STEPWELL_FLEET_TLS_CA, "
                "STEPWELL_FLEET_TLS_SERVER_NAME and, if the server wants one, STEPWELL_FLEET_TLS_CERT."
            )
        # The SDK's message is a dump of nested errors, of which the innermost says most.
        cause = (re.findall(r'message: "([^"]+)"', said) or [said or f"no answer in {PATIENCE:g} s"])[-1][:200]
        return FleetError(
            f"Cannot reach {where} with{'' if self.tls else 'out'} TLS ({cause}). "
            "Check that it runs, or unset STEPWELL_FLEET to drive runs in this process."
        )


def _pem(part: str, path: str | None) -> bytes | None:
    if not path:
        return None
    try:
        text = settings.decode_text(Path(path).expanduser().read_bytes())
    except OSError as error:
        # A key's own text is sometimes given in place of its path.
        raise UsageError(f"Cannot read STEPWELL_FLEET_TLS_{part}: {error.strerror}. Give a PEM file's path.") from None
    if "-----BEGIN " not in text:
        raise UsageError(f"STEPWELL_FLEET_TLS_{part} names {path}, which is not in PEM format. Convert it.")
    return "\n".join([*text.splitlines(), ""]).encode()


@functools.cache
def _runtime(pid: int) -> Runtime:
    """One for each process, since its threads do not survive a fork."""
    return Runtime(telemetry=TelemetryConfig(logging=LoggingConfig(TelemetryFilter("ERROR", "ERROR"))))
