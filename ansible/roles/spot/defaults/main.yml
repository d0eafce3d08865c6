---
# Where a spot worker asks whether it is about to be taken back. Empty for it not to ask.
spot_metadata_url: http://169.254.169.254
