"""Finding a signature, and estimating how it will do on new patients."""
