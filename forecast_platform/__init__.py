"""An open forecasting platform for Canadian federal elections."""
