"""An invented company's files, for trying Voran out."""
