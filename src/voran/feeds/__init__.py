"""Bank, mail, folder and Stripe feeds."""
