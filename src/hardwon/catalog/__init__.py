"""The user's playbooks and skills: reading, matching and drafting them."""
