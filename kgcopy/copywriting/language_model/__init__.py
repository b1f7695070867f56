"""A language model of the shop's choice, as a writer and as a source of knowledge. It needs the `llm` extra."""
