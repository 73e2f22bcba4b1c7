"""The least disruptive plan that gets the skills that matter described."""
