"""Results for an agent's own methods. A client gets each as a JSON object of its fields."""

from pydantic import BaseModel, ConfigDict


class MessageResponse(BaseModel):
    model_config = ConfigDict(extra="forbid")

    message: str


class ErrorResponse(BaseModel):
    model_config = ConfigDict(extra="forbid")

    error: str
