"""What a component must do, and what else it may offer."""
