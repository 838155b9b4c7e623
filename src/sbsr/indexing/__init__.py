"""From files to committed models: plan what has changed, describe it in workers, and store it in order."""
