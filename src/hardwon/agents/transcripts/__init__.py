"""Reading a transcript, whichever agent wrote it."""
