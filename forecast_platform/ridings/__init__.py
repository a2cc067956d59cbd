"""What past results teach about ridings: anchors, candidates, swing and error sizes."""
