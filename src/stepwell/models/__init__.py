"""Models: one small protocol, the adapters that implement it, and how a name becomes one."""

from typing import TYPE_CHECKING

from stepwell.registry import lazy_exports

if TYPE_CHECKING:
    from stepwell.models.chat.model import ChatModel as ChatModel
    from stepwell.models.choose import providers as providers
    from stepwell.models.model import Model as Model
    from stepwell.models.model import ModelSettings as ModelSettings
    from stepwell.models.model import Request as Request
    from stepwell.models.usage import Usage as Usage
else:
    __all__, __getattr__ = lazy_exports(
        __name__,
        ChatModel="chat.model",
        Model="model",
        ModelSettings="model",
        Request="model",
        Usage="usage",
        providers="choose",
    )
