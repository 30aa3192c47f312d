"""Networks: their inputs and architectures."""
