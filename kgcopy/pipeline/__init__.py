"""The jobs that change a workspace. Only this package knows the order of the stages."""
