"""The built-in components. They use only what clustevo offers to any plugin."""
