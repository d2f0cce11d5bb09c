"""What a team keeps from run to run, as a LangGraph store in the same database as its runs."""
