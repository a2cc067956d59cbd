"""The pipeline, stage by stage. Models are imported where they run, so that a fresh stage costs nothing."""
