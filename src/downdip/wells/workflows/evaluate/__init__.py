"""Score methods on wells whose answer is known, without letting that answer reach them."""
