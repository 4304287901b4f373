"""Token counts and truncation. The truncation names load on first use, as they need pydantic."""

from typing import TYPE_CHECKING

from stepwell.registry import lazy_exports
from stepwell.text.tokens import estimate_tokens as estimate_tokens

if TYPE_CHECKING:
    from stepwell.text.frames import truncate_df_to_csv as truncate_df_to_csv
    from stepwell.text.objects import truncate_recursive_obj as truncate_recursive_obj
    from stepwell.text.truncate import TruncationMetadata as TruncationMetadata
    from stepwell.text.truncate import format_truncation_message as format_truncation_message
    from stepwell.text.truncate import truncate_text_head_tail as truncate_text_head_tail
    from stepwell.text.truncate import truncate_text_middle as truncate_text_middle
else:
    __all__, __getattr__ = lazy_exports(
        __name__,
        TruncationMetadata="truncate",
        estimate_tokens="tokens",
        format_truncation_message="truncate",
        truncate_df_to_csv="frames",
        truncate_recursive_obj="objects",
        truncate_text_head_tail="truncate",
        truncate_text_middle="truncate",
    )
