"""The tour: its stories, and the runs behind them."""
