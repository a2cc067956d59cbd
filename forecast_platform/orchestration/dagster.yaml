# The Dagster instance of a home. It is written when missing, so edits are kept.
telemetry:
  enabled: false
nux:
  enabled: false
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
concurrency:
  runs:
    max_concurrent_runs: 2
run_monitoring:
  enabled: true
  poll_interval_seconds: 30
  start_timeout_seconds: 300
  max_runtime_seconds: 7200
retention:
  sensor:
    purge_after_days:
      skipped: 1
run_retries:
  enabled: true
  max_retries: 0
  retry_on_asset_or_op_failure: false
