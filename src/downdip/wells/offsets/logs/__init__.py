"""How the GR of offset wells differs from the typewell's."""
