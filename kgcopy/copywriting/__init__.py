"""Writing copy on request: the controls, the products, the workers and the logged run."""
