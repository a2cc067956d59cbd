load_from:
  - python_module: forecast_platform.definitions
