"""The ranking stage: from what a person will watch to what they will like."""
