"""From a ratings file to a bundle, one recorded stage at a time."""
