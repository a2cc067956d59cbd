# What `forecast stack` lays over dagster.yaml. The addresses come from the environment, as Celery's workers' do.
storage:
  postgres:
    postgres_url:
      env: FORECAST_POSTGRES_URL
run_launcher:
  module: dagster_celery.launcher
  class: CeleryRunLauncher
  config:
    broker:
      env: CELERY_BROKER_URL
    backend:
      env: CELERY_RESULT_BACKEND
