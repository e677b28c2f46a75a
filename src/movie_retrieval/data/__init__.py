"""From files to arrays: download, read, check and split."""
