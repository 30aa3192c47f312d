"""Steps that take an estimate and return a changed one."""
