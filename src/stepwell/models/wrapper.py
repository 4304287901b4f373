"""What every model around a model shares."""

from stepwell.models.model import Model


class Wrapper:
    _model: Model

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def context_window(self) -> int:
        return getattr(self._model, "context_window", 0)
