"""Steps that prepare marker values without reading any outcome."""
