"""What each analysis returns. They import no compiled code, so pages and saved files load at once."""
