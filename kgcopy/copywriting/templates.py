"""Setting copy in the operator's own wording, which passes the guard as the copy did."""

from kgcopy.copywriting.obeying import UnmetError
from kgcopy.copywriting.request import filled
from kgcopy.guard.guard import Guard
from kgcopy.phrasing.naming import brand_of
from kgcopy.phrasing.product import Product


def in_template(template: str | None, copy: str, product: Product, guard: Guard | None) -> str:
    """Return the text to publish, or raise `UnmetError`. Raw copy has no guard."""
    if not template:
        return copy
    text = filled(template, copy, product.record.title, brand_of(product))
    if guard and (findings := guard.check(text, product.evidence)):
        raise UnmetError(f"--template: {findings[0].reason}")
    return text
