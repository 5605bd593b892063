"""An illustrator's lines for scans, sculptures and other organic surfaces."""
