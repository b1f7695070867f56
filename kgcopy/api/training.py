"""The verbs that add writers and measure them."""

from kgcopy.api.base import Base


class Training(Base):
    pass
