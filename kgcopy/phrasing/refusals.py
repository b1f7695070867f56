"""Products that no machine should write for."""

from kgcopy.phrasing import forms
from kgcopy.phrasing.product import Product
from warehouse.inputs import MAX_TITLE_CHARACTERS
from warehouse.store.runs import NO_WORDS


def unusable_title(title: str) -> str | None:
    if len(title) > MAX_TITLE_CHARACTERS:
        return f"the title has over {MAX_TITLE_CHARACTERS:,} characters"
    return None if any(map(str.isalnum, title)) else NO_WORDS


def refusal(product: Product) -> str | None:
    """Return why the product gets no copy, whatever is asked."""
    reading = product.reading
    if reason := unusable_title(product.record.title):
        return reason
    if not reading.is_goods or forms.pattern("not_for_sale").search(reading.title):
        return "the title seems to name a service or a notice, not goods"
    kinds = (reading.broader_kind, (reading.entity and reading.is_sure and reading.entity.parent) or None)
    is_regulated = any(forms.is_of(kind, forms.table("regulated")) for kind in kinds)
    if is_regulated or forms.pattern("regulated_words").search(reading.title):
        return "copy for regulated or sensitive goods needs a person"
    return None
