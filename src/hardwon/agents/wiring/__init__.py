"""What the agents' `settings` modules share: the command that starts hardwon, and edits to kinds of files."""
